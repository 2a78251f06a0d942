"""Job payloads, the job table, and the dispatcher that runs jobs in threads."""
