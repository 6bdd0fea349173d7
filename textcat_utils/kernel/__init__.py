"""Help a student inside a running notebook: `check`, `hint`, `progress` and advice on errors."""
