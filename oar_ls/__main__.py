from oar_ls.cli import main

raise SystemExit(main())
