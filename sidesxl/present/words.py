"""The words that readers see for the Result's codes, where several outputs use them."""

NO_DETECTOR = "No detector"
BACKWARDS = "This point is worse than chance. Its figures assume doing the opposite of its alarms."

ACTIONS = {
    "follow_alarms": "Respond to alarms",
    "ignore_all": "Ignore its alarms",
    "respond_to_all": "Respond to every event",
    "invert": "Do the opposite of it",
}
EVIDENCE = {
    "trial": "a trial",
    "rates": "stated rates",
    "counts": "test counts",
    "curve": "a curve formula",
    "points": "a table of ROC points",
    "scores": "scored events",
    "alerts": "an alert log",
    "tickets": "tickets and attack tests",
}
OPTIMA = {"max_capability": "Highest C_ID", "min_cost": "Least cost", "recommended": "Recommended"}
