"""Small folders whose documents disagree, and others that only seem to. Each is a question and its files."""


def mail(day, subject, body):
    return (
        f"From: Ana Ruiz <ana@a.example>\nTo: all@a.example\nDate: {day} 09:00:00 +0000\nSubject: {subject}\n\n{body}\n"
    )


def prices(title, *rows):
    return f"# {title}\n\n| Item | Price | Stock |\n|---|---|---|\n" + "".join(f"| {row} |\n" for row in rows)


# The last file is the one to go by.
DISAGREE = {
    "an archived policy in other words": (
        "What is the minimum password length?",
        {
            "archive/passwords.md": "# Password policy\n\nThe minimum password length is 8 characters.",
            "passwords.md": "# Password policy\n\nStaff choose a password, with a minimum length of 14 characters.",
        },
    ),
    "years in the titles": (
        "How many days of annual leave do employees get?",
        {
            "holidays.md": "# Leave policy 2022\n\nEmployees get 25 days of annual leave. Ask your manager first.",
            "absence.md": "# Leave policy 2025\n\nEmployees get 28 days of annual leave. Ask your manager first.",
        },
    ),
    "a handbook and a later mail": (
        "What is the daily meal allowance?",
        {
            "handbook.md": "# Handbook\n\nUpdated: 2023-02-01\n\n## Travel\n\nThe daily meal allowance is €30.",
            "note.eml": mail("3 Mar 2025", "Good news", "The daily meal allowance has been raised from €30 to €42."),
        },
    ),
    "two mails": (
        "When is the launch?",
        {
            "1.eml": mail("3 Mar 2025", "Launch", "The launch is on 12 May 2025."),
            "2.eml": mail("9 Apr 2025", "Re: Launch", "The launch has moved to 2 June 2025."),
        },
    ),
    "price lists": (
        "What is the price of the oak desk?",
        {
            "prices-2023.md": prices("Price list", "Oak desk | $400 | 3", "Pine desk | $250 | 9"),
            "prices-2024.md": prices("Price list", "Oak desk | $450 | 7", "Pine desk | $250 | 2"),
        },
    ),
    "versions of a manual": (
        "What is the default timeout?",
        {
            "a.md": "# Relay manual v2.9\n\n## Settings\n\nThe default timeout is 30 seconds.",
            "b.md": "# Relay manual v2.10\n\n## Settings\n\nThe default timeout is 2 minutes.",
        },
    ),
    "a name": (
        "Who is the data protection officer?",
        {
            "a.md": "# Privacy notice\n\nEffective 1 May 2020\n\nThe data protection officer is Jane Okafor.",
            "b.md": "# Contacts\n\nUpdated 4 June 2024\n\nOur data protection officer is Tom Lindqvist.",
        },
    ),
    "a negation": (
        "Are dogs allowed in the office?",
        {
            "a.md": "# House rules\n\nStatus: superseded\n\nDogs are allowed in the office.",
            "b.md": "# House rules\n\nDogs are not allowed in the office.",
        },
    ),
    "a draft that is later": (
        "How long is the notice period?",
        {
            "a.md": "# Terms of employment (DRAFT)\n\nDate: 2026-01-05\n\nThe notice period is three months.",
            "b.md": "# Terms of employment\n\nDate: 2024-01-05\n\nThe notice period is four weeks.",
        },
    ),
    "one that says it replaces the other": (
        "How much can I spend on a hotel per night?",
        {
            "a.md": "# Expense rules\n\nA hotel may cost up to £120 per night.",
            "b.md": "# Travel guide\n\nThis replaces the Expense rules.\n\nA hotel may cost up to £150 per night.",
        },
    ),
    "release notes and the reference": (
        "What is the maximum number of columns?",
        {
            "changelog.md": "# Changelog\n\nThe maximum number of columns is now 1,000.",
            "limits.md": "# Limits\n\nThe maximum number of columns is 2000.",
        },
    ),
    "German": (
        "Wie viele Urlaubstage haben Mitarbeiter?",
        {
            "a.md": "# Urlaubsregelung\n\nStand: 01.03.2021\n\nAlle Mitarbeiter haben 26 Urlaubstage im Jahr.",
            "b.md": "# Urlaubsregelung\n\nStand: 01.02.2025\n\nAlle Mitarbeiter haben 30 Urlaubstage im Jahr.",
        },
    ),
    "an item of a list": (
        "How long do we keep backups?",
        {
            "old/retention.md": "# Retention\n\nWe keep:\n\n- logs for 14 days\n- backups for 30 days",
            "retention.md": "# Retention\n\nWe keep:\n\n- logs for 14 days\n- backups for 90 days",
        },
    ),
}

AGREE = {
    "two rows of a table": (
        "What is the price of a desk?",
        {"prices.md": prices("Price list", "Oak desk | $400 | 3", "Pine desk | $250 | 9")},
    ),
    "another cell of the row": (
        "What is the price of the oak desk?",
        {
            "prices-2023.md": prices("Price list", "Oak desk | $400 | 3", "Pine desk | $250 | 9"),
            "prices-2024.md": prices("Price list", "Oak desk | $400 | 7", "Pine desk | $270 | 2"),
        },
    ),
    "two items, one in each list": (
        "What is the price of the large oak desk?",
        {
            "prices-2023.md": prices("Price list", "Large oak desk | $400 | 3"),
            "prices-2024.md": prices("Price list", "Large oak chair | $150 | 3"),
        },
    ),
    "two products' manuals": (
        "What is the maximum load?",
        {
            "a.md": "# Aurora manual\n\nThe maximum load is 100 kg.",
            "b.md": "# Borealis manual\n\nThe maximum load is 150 kg.",
        },
    ),
    "two products' folders": (
        "What is the maximum load?",
        {
            "aurora/specs.md": "# Specifications\n\nThe maximum load is 100 kg.",
            "borealis/specs.md": "# Specifications\n\nThe maximum load is 150 kg.",
        },
    ),
    "two plans": (
        "How many users does a plan allow?",
        {"a.md": "# Pricing\n\nThe Basic plan allows 5 users.", "b.md": "# FAQ\n\nThe Pro plan allows 50 users."},
    ),
    "two options' defaults": (
        "What is the default timeout?",
        {
            "a.md": "# Reading\n\n## read_timeout\n\nThe default timeout is 30 seconds.",
            "b.md": "# Connecting\n\n## connect_timeout\n\nThe default timeout is 5 seconds.",
        },
    ),
    "a rule and its exception": (
        "What is the minimum password length?",
        {
            "a.md": "# Handbook\n\nThe minimum password length is 12 characters.",
            "b.md": "# Security guide\n\nFor administrators, the minimum password length is 20 characters.",
        },
    ),
    "two kinds of staff": (
        "How many days of leave do staff get?",
        {
            "a.md": "# Leave\n\nFull-time staff get 30 days of leave.",
            "b.md": "# FAQ\n\nPart-time staff get 15 days of leave.",
        },
    ),
    "one value in two units": (
        "How long is the notice period?",
        {
            "a.md": "# Terms 2022\n\nThe notice period is two weeks.",
            "b.md": "# Terms 2024\n\nThe notice period is 14 days.",
        },
    ),
    "the reports of two years": (
        "What was the revenue?",
        {
            "a.md": "# Annual report 2022\n\nRevenue was $5 million.",
            "b.md": "# Annual report 2023\n\nRevenue was $6 million.",
        },
    ),
    "a question that names the year": (
        "How many days of annual leave did employees get in 2022?",
        {
            "a.md": "# Leave policy 2022\n\nEmployees get 25 days of annual leave.",
            "b.md": "# Leave policy 2025\n\nEmployees get 28 days of annual leave.",
        },
    ),
    "a change that both know": (
        "What is the daily meal allowance?",
        {
            "handbook.md": "# Employee handbook\n\nThe daily meal allowance is 42 euros.",
            "note.eml": mail("3 Mar 2025", "Good news", "The daily meal allowance has been raised from €30 to €42."),
        },
    ),
    "a month's price and a year's": (
        "What does the subscription cost?",
        {
            "a.md": "# Pricing\n\nThe subscription costs $10 per month.",
            "b.md": "# FAQ\n\nThe subscription costs $100 per year.",
        },
    ),
    "two recipes": (
        "How long should it bake?",
        {"a.md": "# Sourdough bread\n\nBake for 45 minutes.", "b.md": "# Lemon cake\n\nBake it for 30 minutes."},
    ),
    "two dated leaflets": (
        "What is the recommended dose?",
        {
            "a.md": "# Alphacet\n\nRevised 2023-01-01\n\nThe recommended dose is 400 mg.",
            "b.md": "# Betamol\n\nRevised 2024-01-01\n\nThe recommended dose is 1000 mg.",
        },
    ),
    "two countries": (
        "How many vacation days do staff get?",
        {"a.md": "# UK handbook\n\nStaff get 28 vacation days.", "b.md": "# FAQ\n\nStaff get 15 vacation days."},
    ),
    "two offices": (
        "When does the office open?",
        {"a.md": "# Leeds office\n\nThe office opens at 8:00.", "b.md": "# Oslo office\n\nThe office opens at 9:00."},
    ),
    "two members": (
        "Who is a member of the board?",
        {
            "a.md": "# News\n\nJane Okafor is a member of the board.",
            "b.md": "# FAQ\n\nTom Lind is a member of the board.",
        },
    ),
}
