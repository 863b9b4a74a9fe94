from fusionmetrics.cli import main

main()
