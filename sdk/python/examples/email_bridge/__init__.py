"""Turns Watchpost's `email.requested` events into mail, by SMTP. Run it with `python -m email_bridge`."""
