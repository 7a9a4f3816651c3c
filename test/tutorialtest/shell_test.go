package tutorialtest

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tierfeed/tierfeed/test/testenv"
)

// A shell is a reader's terminal: one bash in an empty folder, with tierfeed on its PATH.
type shell struct {
	t        *testing.T
	dir      string
	input    io.Writer
	statuses *bufio.Scanner
	values   placeholders
}

func newShell(t *testing.T, binary testenv.Binary, env ...string) *shell {
	t.Helper()
	sh := &shell{t: t, dir: t.TempDir(), values: placeholders{}}
	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	t.Cleanup(cancel)

	bash := exec.CommandContext(ctx, "bash")
	bash.Dir = sh.dir
	bash.Env = append([]string{"HOME=" + sh.dir, "PATH=" + filepath.Dir(string(binary)) + ":" + os.Getenv("PATH")}, env...)
	// The servers that a page starts are in the shell's process group, and end with it.
	bash.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	bash.Cancel = func() error { return syscall.Kill(-bash.Process.Pid, syscall.SIGKILL) }
	input, err := bash.StdinPipe()
	sh.check(err)
	output, err := bash.StdoutPipe()
	sh.check(err)
	sh.check(bash.Start())
	t.Cleanup(func() { _ = bash.Wait() }) // it was killed

	sh.input, sh.statuses = input, bufio.NewScanner(output)
	sh.run("trap 'kill 0' EXIT") // in case the test itself is killed
	return sh
}

func (sh *shell) save(name, text string) {
	sh.t.Helper()
	sh.check(os.WriteFile(filepath.Join(sh.dir, name), []byte(text), 0o600))
}

// follow runs a console block, and stops the test at the first command that fails or answers otherwise.
func (sh *shell) follow(b block) {
	sh.t.Helper()
	steps := b.steps()
	if len(steps) == 0 {
		sh.t.Fatalf("line %d: a console block with no command", b.line)
	}
	for _, s := range steps {
		command := sh.values.fill(s.command)
		// A page uses cat to look at what a server writes in its own time.
		patient, deadline := strings.HasPrefix(command, "cat "), time.Now().Add(20*time.Second)
		for {
			output, status := sh.run(command)
			if status == "0" && sh.values.matchOutput(s.shown, output) {
				break
			}
			if !patient || time.Now().After(deadline) {
				sh.t.Fatalf("line %d: $ %s\nexit status %s, and printed:\n%s\nthe page shows:\n%s", s.line, command, status, output, s.shown)
			}
			time.Sleep(20 * time.Millisecond)
		}
	}
}

func (sh *shell) run(command string) (output, status string) {
	sh.t.Helper()
	// Each command has a file of its own, since one that starts a server leaves it open.
	file, err := os.CreateTemp(sh.dir, "output")
	sh.check(err)
	defer file.Close()
	_, err = fmt.Fprintf(sh.input, "{ %s\n} </dev/null >%s 2>&1; echo $?\n", command, filepath.Base(file.Name()))
	sh.check(err)
	if !sh.statuses.Scan() {
		sh.t.Fatalf("$ %s\nthe shell ended or timed out", command)
	}
	printed, err := io.ReadAll(file)
	sh.check(err)
	return strings.TrimSpace(string(printed)), sh.statuses.Text()
}

func (sh *shell) check(err error) {
	sh.t.Helper()
	if err != nil {
		sh.t.Fatal(err)
	}
}
