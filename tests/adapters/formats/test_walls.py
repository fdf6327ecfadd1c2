import pytest

from adapters.formats.parse import parse
from orchestrator.errors import Unreadable

FORM = "<form><label>Email</label><input name=e><label>Password</label><input type=password><button>Go</button></form>"


@pytest.mark.parametrize(
    ("reason", "html"),
    [
        ("challenge", "<p>Checking your browser before accessing example.com.<p>This process is automatic."),
        ("challenge", "<html><body>Checking your browser…</body></html>"),
        (
            "challenge",
            "<title>Just a moment...</title><script>window._cf_chl_opt={}</script><noscript>Enable it now</noscript>",
        ),
        (
            "challenge",
            "<h1>example.com</h1><p>Verifying you are human. This may take a few seconds.</p><p>example.com needs to "
            "review the security of your connection before proceeding.</p><div>Ray ID: 8c1f2a</div>",
        ),
        ("challenge", "<title>Security check</title><p>Please wait while we check your browser, it won't take long."),
        (
            "challenge",
            "<title>Access Denied</title><h1>Access Denied</h1>You don't have permission to access this server.",
        ),
        (
            "login wall",
            f"<title>Sign in · Example</title><h1>Sign in to Example</h1>{FORM}<a href=/r>Forgot password?</a>",
        ),
        ("login wall", "<h1>Members</h1><p>Please log in to view this page.</p>"),
        ("login wall", "<p>You must be logged in to read this article.</p>"),
        ("shell", "<title>App</title><div id=root></div><script src=/a.js></script>"),
        (
            "shell",
            "<body><noscript>You need to enable JavaScript to run this app.</noscript><div id=app>Loading...</div>",
        ),
    ],
)
def test_a_wall_is_a_reading_failure_with_its_reason(reason, html):
    with pytest.raises(Unreadable, match=reason):
        parse(html.encode(), content_type="text/html", web=True)


@pytest.mark.parametrize(
    "html",
    [
        "<p>42</p>",
        "<script>track()</script><p>Open daily.</p>",
        f"{FORM}<h1>Hours</h1><p>The library opens at 9 and closes at 17.</p>",
        "<p>The bridge opened in 1932.</p><p>Please log in to comment.</p>",
        "<p>The bridge opened in 1932.</p><p>Please enable JavaScript to view the comments.</p>",
        "<title>Checking your browser: why?</title><p>The words “checking your browser” are Cloudflare's.</p>",
        "<h1>Just a moment</h1><p>A film of 2019 about two sisters who meet again after twenty years apart, at the "
        "funeral of the man who taught both to sail.</p>",
        "<title>Access denied</title><h1>Access denied</h1><p>Error 1045 means that the password is wrong.</p>",
        "<h1>Log in</h1><p>To log in, type your staff number and the password that you were sent.</p>",
    ],
)
def test_short_pages_and_pages_about_walls_are_read(html):
    assert parse(html.encode(), content_type="text/html", web=True).passages


def test_a_file_of_the_users_own_is_never_taken_for_a_wall():
    assert parse(b"<p>Checking your browser").passages[0].text == "Checking your browser"
