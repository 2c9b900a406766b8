from gascity.cli.main import GT_SUMMARY, group

app = group("gt", GT_SUMMARY)
