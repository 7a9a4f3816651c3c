# Prometheus alert rules. They expect the scrape job to be named tierfeed.
groups:
  - name: tierfeed
    rules:
      - alert: TierfeedNodeDown
        expr: up{job="tierfeed"} == 0
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} can't be scraped"
          description: The node is down, or the scraper's token has expired.

      - alert: TierfeedDatabaseDown
        expr: tierfeed_database_up == 0 or tierfeed_log_lag_seconds > 5
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} can't reach its database"
          description: Writes get 503, and so do reads once --serve-stale has run out. The node resumes by itself.

      - alert: TierfeedErrors
        expr: >-
          sum by (instance) (rate(tierfeed_http_requests_total{code=~"500|503"}[5m]))
          / sum by (instance) (rate(tierfeed_http_requests_total[5m])) > 0.01
        for: 5m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.instance }} answers {{ $value | humanizePercentage }} of requests with 500 or 503"
          description: Its log gives the cause, under "request failed".

      - alert: TierfeedSlowReads
        expr: >-
          histogram_quantile(0.99, sum by (instance, le)
          (rate(tierfeed_http_request_duration_seconds_bucket{route=~"GET /api/.*", route!="GET /api/v1/events"}[5m]))) > 0.25
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The slowest 1% of reads on {{ $labels.instance }} take over {{ $value | humanizeDuration }}"
          description: Look at the database's load and at the share of reads that need it.

      - alert: TierfeedSheddingLoads
        expr: rate(tierfeed_cache_loads_shed_total[5m]) > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} refuses cold reads"
          description: More reads miss the cache than the database can serve. Raise --cache-size, add Redis, or find the crawler.

      - alert: TierfeedCacheTooSmall
        expr: >-
          rate(tierfeed_cache_evictions_total[15m]) > 0 and on (instance)
          sum by (instance) (rate(tierfeed_reads_total{source="sql"}[15m]))
          / sum by (instance) (rate(tierfeed_reads_total[15m])) > 0.2
        for: 30m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} evicts live entries while over a fifth of its reads need SQL"
          description: Raise --cache-size.

      - alert: TierfeedRedisDown
        expr: tierfeed_redis_up == 0
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.instance }} runs without Redis"
          description: Answers stay right, but each node loads for itself and sees the others' writes later.

      - alert: TierfeedCacheReset
        expr: increase(tierfeed_cache_resets_total[15m]) > 0
        labels: {severity: info}
        annotations:
          summary: "{{ $labels.instance }} emptied its cache"
          description: The database was restored, or the node was cut off for longer than the change log is kept.

      - alert: TierfeedWebhookBehind
        expr: max by (endpoint) (tierfeed_webhook_backlog_seconds) > 300
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "The webhook at {{ $labels.endpoint }} is {{ $value | humanizeDuration }} behind"
          description: tierfeed_webhook_failing and admin/stats give its last error. Events that wait for 7 days are lost to it.
