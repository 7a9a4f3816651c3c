package baseline

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// nginxConfig runs the one worker without a master, so that nothing outlives a killed benchmark.
const nginxConfig = `
daemon off;
master_process off;
pid nginx.pid;
error_log stderr;
events { worker_connections 4096; }
http {
	access_log off;
	sendfile on;
	tcp_nopush on;
	keepalive_requests 1000000000;
	open_file_cache max=100;
	client_body_temp_path temp;
	proxy_temp_path temp;
	fastcgi_temp_path temp;
	scgi_temp_path temp;
	uwsgi_temp_path temp;
	proxy_cache_path cache keys_zone=pages:1m use_temp_path=off;
	upstream origin { server %s; keepalive 8; }
	server {
		listen %s;
		location / {
			proxy_pass http://origin;
			proxy_http_version 1.1;
			proxy_set_header Connection "";
			proxy_cache pages;
			proxy_cache_valid 200 1s;
			proxy_ignore_headers Cache-Control Vary;
			proxy_cache_use_stale updating;
			proxy_cache_background_update on;
		}
	}
}
`

// becomeNginx replaces this process. nginx keeps its files in the working folder.
func becomeNginx(addr, upstream string) error {
	program, err := exec.LookPath("nginx")
	if err != nil {
		program = "/usr/sbin/nginx" // Debian leaves this folder out of a user's PATH.
	}
	folder, err := os.Getwd()
	if err != nil {
		return err
	}
	if err := os.WriteFile("nginx.conf", fmt.Appendf(nil, nginxConfig, upstream, addr), 0o600); err != nil {
		return err
	}
	err = syscall.Exec(program, []string{program, "-e", "stderr", "-p", folder, "-c", "nginx.conf"}, os.Environ())
	return fmt.Errorf("run nginx, which `make bench` installs: %w", err)
}
