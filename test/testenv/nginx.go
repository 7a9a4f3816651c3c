package testenv

import (
	"context"
	"errors"
	"fmt"
	"net"
	"testing"
)

// nginxConfig runs the one worker without a master, and keeps every file in its own folder.
const nginxConfig = `%s
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
worker_rlimit_nofile 16384;
events { worker_connections 16000; }
http {
	access_log off;
	client_body_temp_path temp;
	proxy_temp_path temp;
	fastcgi_temp_path temp;
	scgi_temp_path temp;
	uwsgi_temp_path temp;
	%s
	server {
		listen %s backlog=4096;
		%s
	}
}
`

// NginxConfig is what an nginx has beyond its defaults, by the block that it goes in.
type NginxConfig struct{ Main, HTTP, Server string }

// StartNginx starts an nginx with one server.
func StartNginx(opts Options, config NginxConfig) (*Process, error) {
	program, err := findProgram("TIERFEED_TEST_NGINX", "nginx", "/usr/sbin/nginx")
	if err != nil {
		return nil, err
	}
	p, err := newProcess("nginx", 1, opts.CPUs)
	if err != nil {
		return nil, err
	}
	if err := p.writeOwnFile("nginx.conf", fmt.Appendf(nil, nginxConfig, config.Main, config.HTTP, p.Addr(), config.Server)); err != nil {
		return nil, errors.Join(err, p.Close())
	}
	p.argv = []string{program, "-e", "stderr", "-p", p.dir, "-c", "nginx.conf"}
	p.ready = func(ctx context.Context) error {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", p.Addr())
		if err != nil {
			return err
		}
		return conn.Close()
	}
	return p, p.launch()
}

// NewNginx starts an nginx for one test. With its default settings it passes every request to a
// host:port, or while that is down to a backup.
func NewNginx(t testing.TB, target, backup string) *Process {
	t.Helper()
	server, err := StartNginx(Options{}, NginxConfig{
		HTTP:   fmt.Sprintf("upstream nodes { server %s; server %s backup; }", target, backup),
		Server: "location / { proxy_pass http://nodes; }",
	})
	return closeAfterTest(t, server, err)
}
