"""Alerts that people read, in Slack, Discord, ntfy and email. They use webhooks' outboxes."""
