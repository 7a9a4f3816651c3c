package migrations

// addWebhooks adds how far each endpoint has got. Addresses come from flags alone, so a copy of the
// database sends nothing by itself, and holds no secret that an address may have.
func addWebhooks() []change {
	return []change{
		createTable("tf_webhooks", narrow, `
			name {name} NOT NULL PRIMARY KEY, -- a hash of the address
			holder {name} NOT NULL, expires {int} NOT NULL,
			seq {int} NOT NULL, token {int} NOT NULL, sent {int} NOT NULL,
			backlog {int} NOT NULL, oldest {int} NOT NULL, failure {text} NOT NULL
		`),
	}
}
