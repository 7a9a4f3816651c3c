//go:build linux

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"slices"
	"time"

	"golang.org/x/sys/unix"
)

// listeners are many streams of server-sent events, read by one thread.
type listeners struct {
	ctx   context.Context
	to    unix.SockaddrInet4
	epoll int
	all   []listener
	// deaf ones read nothing after their headers.
	deaf bool
	// refused wait to try again, soonest first.
	refused []int
	// Open have been answered 200, and ended have since been closed by the server.
	open, ended, refusals, events int
	// heard, if set, is called for each read that brings events.
	heard func()

	ready  []unix.EpollEvent
	buffer []byte
}

type listener struct {
	socket  int
	request []byte
	open    bool
	// lastID is the id with which the stream opened.
	lastID string
	// retry is when a refused one tries again.
	retry time.Time
}

func (b *bench) listeners(addr string, count int) (*listeners, error) {
	to, err := netip.ParseAddrPort(addr)
	if err != nil {
		return nil, err
	}
	l := &listeners{
		ctx: b.ctx, to: unix.SockaddrInet4{Addr: to.Addr().As4(), Port: int(to.Port())}, all: make([]listener, count),
		ready: make([]unix.EpollEvent, 1024), buffer: make([]byte, 256<<10),
	}
	if l.epoll, err = unix.EpollCreate1(unix.EPOLL_CLOEXEC); err != nil {
		return nil, err
	}
	b.onEnd.add(func() error {
		l.hangUp()
		return unix.Close(l.epoll)
	})
	return l, nil
}

// connect opens every stream, with at most atOnce of them unanswered. Each resumes from its last id, if it has one.
func (l *listeners) connect(atOnce int, numbered func(int) call) error {
	for i := range l.all {
		c := numbered(i)
		wire := fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: localhost\r\nAccept: text/event-stream\r\n", c.target())
		for name, value := range c.headers {
			wire = fmt.Appendf(wire, "%s: %s\r\n", name, value)
		}
		if l.all[i].lastID != "" {
			wire = fmt.Appendf(wire, "Last-Event-ID: %s\r\n", l.all[i].lastID)
		}
		l.all[i].request = fmt.Appendf(wire, "\r\n")
	}
	for i := range l.all {
		if err := errors.Join(l.dial(i), l.await("streams to open", func() bool { return i+1-l.open < atOnce })); err != nil {
			return err
		}
	}
	return l.await("streams to open", func() bool { return l.open == len(l.all) })
}

// dial doesn't wait: the request is sent once the socket can be written.
func (l *listeners) dial(i int) error {
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_STREAM|unix.SOCK_CLOEXEC|unix.SOCK_NONBLOCK, 0)
	if err != nil {
		return fmt.Errorf("open stream %d: %w", i+1, err)
	}
	l.all[i].socket = socket
	if l.deaf {
		// Both ends are on this machine, which would otherwise hold another 128 KiB for each.
		err = unix.SetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_RCVBUF, 4<<10)
	}
	if failure := unix.Connect(socket, &l.to); !errors.Is(failure, unix.EINPROGRESS) {
		err = errors.Join(err, failure)
	}
	return errors.Join(err, unix.SetsockoptLinger(socket, unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1}), l.waitFor(unix.EPOLL_CTL_ADD, i, unix.EPOLLOUT))
}

func (l *listeners) waitFor(op, i int, events uint32) error {
	return unix.EpollCtl(l.epoll, op, l.all[i].socket, &unix.EpollEvent{Events: events, Fd: int32(i)})
}

func (l *listeners) close(i int) {
	if l.all[i].socket != 0 {
		_ = unix.Close(l.all[i].socket)
	}
	l.all[i].socket, l.all[i].open = 0, false
}

func (l *listeners) hangUp() {
	for i := range l.all {
		l.close(i)
	}
	l.open, l.ended, l.events, l.refused = 0, 0, 0, nil
}

// await reads until a condition holds, which must be within a minute.
func (l *listeners) await(what string, holds func() bool) error {
	for deadline := time.Now().Add(time.Minute); !holds(); {
		if time.Now().After(deadline) {
			return fmt.Errorf("waited a minute for %s: %d are open, %d have ended, and they have heard %d events", what, l.open, l.ended, l.events)
		}
		if err := errors.Join(l.poll(), l.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (l *listeners) poll() error {
	for len(l.refused) > 0 && time.Now().After(l.all[l.refused[0]].retry) {
		if err := l.dial(l.refused[0]); err != nil {
			return err
		}
		l.refused = l.refused[1:]
	}
	// A thread that slept in epoll would have the server pay to wake it for each write.
	count, err := unix.EpollWait(l.epoll, l.ready, 0)
	if errors.Is(err, unix.EINTR) || count == 0 {
		time.Sleep(200 * time.Microsecond)
		return nil
	}
	for _, ready := range l.ready[:max(count, 0)] {
		err = errors.Join(err, l.step(int(ready.Fd), ready.Events))
	}
	return err
}

func (l *listeners) step(i int, events uint32) error {
	one := &l.all[i]
	if events == unix.EPOLLOUT {
		_, err := unix.Write(one.socket, one.request)
		return errors.Join(err, l.waitFor(unix.EPOLL_CTL_MOD, i, unix.EPOLLIN))
	}
	size, _ := unix.Read(one.socket, l.buffer) // A failure is as an end.
	text := l.buffer[:max(size, 0)]
	switch {
	case one.open && (size <= 0 || l.deaf):
		l.close(i)
		l.ended++
		return nil
	case one.open:
	default:
		if wait, refused := refusal(text); refused {
			l.retryAfter(i, wait)
			return nil
		}
		if !bytes.HasPrefix(text, []byte("HTTP/1.1 200")) {
			return fmt.Errorf("a stream was answered %.300q", text)
		}
		_, id, _ := bytes.Cut(text, []byte("\nid: "))
		id, _, _ = bytes.Cut(id, []byte("\n"))
		one.open, one.lastID, l.open = true, string(id), l.open+1
		if l.deaf {
			return l.waitFor(unix.EPOLL_CTL_MOD, i, unix.EPOLLRDHUP)
		}
	}
	if bytes.Contains(text, []byte("event: reset")) {
		return errors.New("a stream got a reset")
	}
	// Each event's data has one brace, wherever a read ends.
	if found := bytes.Count(text, []byte("}")); found > 0 {
		if l.events += found; l.heard != nil {
			l.heard()
		}
	}
	return nil
}

func (l *listeners) retryAfter(i int, wait time.Duration) {
	l.close(i)
	l.all[i].retry = time.Now().Add(wait)
	at, _ := slices.BinarySearchFunc(l.refused, l.all[i].retry, func(other int, retry time.Time) int { return l.all[other].retry.Compare(retry) })
	l.refused, l.refusals = slices.Insert(l.refused, at, i), l.refusals+1
}

// refusal reports whether an answer to a stream that resumes is no stream, and how long it says to wait.
func refusal(answer []byte) (wait time.Duration, refused bool) {
	if len(answer) == 0 || bytes.HasPrefix(answer, []byte("HTTP/1.1 503")) {
		return time.Second, true
	}
	_, body, _ := bytes.Cut(answer, []byte("\r\n\r\n"))
	var millis time.Duration
	_, err := fmt.Sscanf(string(body[:min(len(body), 16)]), "retry: %d", &millis)
	return millis * time.Millisecond, err == nil && !bytes.Contains(body, []byte("\nid: "))
}
