"""Who may do what: keys, what each call needs, and the audit log."""
