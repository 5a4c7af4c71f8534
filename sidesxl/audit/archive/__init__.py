"""The archive of reports: its folders and revisions, and the seals and signatures on them."""
