"""The pipeline's Prometheus metrics. Labels take a fixed set of values, or a subreddit's name."""

from prometheus_client import Counter, Gauge, Histogram

comments = Counter("sargas_comments", "Verdicts stored, by the model's label", ["subreddit", "label"])
flagged = Counter("sargas_flagged", "Verdicts that the policy flagged", ["subreddit", "reason"])
reports = Counter("sargas_reports", "Reports handed to the courier", ["subreddit"])
redelivered = Counter("sargas_redelivered", "Comments that came again and changed nothing")
dead_letters = Counter("sargas_dead_letters", "Queue records that could not be read")
hate_score = Histogram(
    "sargas_hate_score",
    "The hate score of stored verdicts",
    buckets=(0.01, 0.02, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1),
)
latency = Histogram(
    "sargas_verdict_latency_seconds",
    "From a comment's receipt to its stored verdict",
    buckets=(0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 3600),
)
stage_seconds = Histogram("sargas_batch_seconds", "Time that a part of a batch spends in a stage", ["stage"])
queue_lag = Gauge("sargas_queue_lag", "Records that this process's consumer has yet to store")
consumer_progress = Gauge(
    "sargas_consumer_progress_timestamp_seconds",
    "When the consumer last stored a batch or found none waiting",
)

# Read from the database, so every process gives the same figures: take their maximum, not their sum.
waiting_reports = Gauge("sargas_waiting_reports", "Reports not yet delivered", ["channel"])
oldest_waiting = Gauge("sargas_oldest_waiting_report_seconds", "Age of the oldest of those", ["channel"])
failed_reports = Gauge("sargas_failed_reports", "Reports that Reddit refused for good", ["channel"])
paused = Gauge("sargas_paused", "1 while moderators have paused the reports, else 0", ["subreddit"])
decisions = Gauge("sargas_decisions", "Moderators' decisions, last 30 days", ["subreddit", "outcome"])
precision = Gauge("sargas_precision", "Share of decided flags agreed with, last 30 days", ["subreddit"])

role_ready = Gauge("sargas_role_ready", "1 while the role has no problem, else 0", ["role"])
role_restarts = Counter("sargas_role_restarts", "Times that a role failed and was started again", ["role"])
modmail_window = Gauge("sargas_modmail_window_seconds", "The least time between two modmails")
model_threshold = Gauge("sargas_model_threshold", "The loaded model's own threshold", ["model"])
