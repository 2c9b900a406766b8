from gascity.cli.main import BD_SUMMARY, group

app = group("bd", BD_SUMMARY)
