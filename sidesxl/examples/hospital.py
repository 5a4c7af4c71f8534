"""The synthetic red team's sheets of the hospital example."""

_TESTS = {
    "Ransomware": (
        "Macro in an invoice",
        "Stolen VPN login",
        "Remote desktop brute force",
        "Password dump from memory",
        "Service ticket cracking",
        "Spread by remote service",
        "Spread by group policy",
        "Antivirus switched off",
        "Backups deleted",
        "Shadow copies deleted",
        "File share encrypted",
        "Virtual machines encrypted",
    ),
    "Data theft": (
        "Patient database dumped",
        "Imaging archive copied",
        "Payroll share copied",
        "Records packed in an archive",
        "Upload to cloud storage",
        "Upload to a paste site",
        "Transfer by FTP",
        "Tunnel over DNS",
        "Slow trickle over HTTPS",
        "Records sent by webmail",
        "Bulk export from the portal",
        "Copy to a USB drive",
    ),
    "Account takeover": (
        "Password spraying",
        "Leaked passwords tried",
        "Login from abroad",
        "Flood of sign-in prompts",
        "Session cookie stolen",
        "Rogue app given consent",
        "Mail forwarding rule",
        "New device enrolled",
        "Help desk reset",
        "Old protocol login",
        "Dormant account used",
        "Shared ward login reused",
    ),
}
_MINUTES = {
    "Norvik": (
        "- - - - - - - - - - 95 240",
        "4 12 9 31 3 6 2 18 45 7 22 14",
        "2 3 1 5 8 12 4 6 25 3 40 16",
    ),
    "Halcyon": (
        "B 8 3 B 11 B 6 B 2 B B 4",
        "15 - 35 20 130 - 10 - - - - 5",
        "6 9 - - 180 - - - - 12 - -",
    ),
}
"""For each threat's tests, the minutes until an alert. B is a block, and a dash is a miss."""


def evidence() -> dict[str, bytes]:
    """The sheet that says only what was detected, and the same with blocks and minutes."""
    plain = ["Attack,Threat,Norvik,Halcyon"]
    timed = ["Attack,Threat,Norvik,Norvik minutes,Halcyon,Halcyon minutes"]
    for (threat, attacks), *results in zip(_TESTS.items(), *_MINUTES.values(), strict=True):
        for attack, *marks in zip(attacks, *map(str.split, results), strict=True):
            words = ("Missed" if mark == "-" else "Detected" for mark in marks)
            cells = ({"-": "Missed,", "B": "Blocked,"}.get(m, f"Detected,{m}") for m in marks)
            plain.append(",".join((attack, threat, *words)))
            timed.append(",".join((attack, threat, *cells)))
    sheets = {"red-team.csv": plain, "red-team-timed.csv": timed}
    return {name: "\n".join([*lines, ""]).encode() for name, lines in sheets.items()}
