package auth

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tierfeed/tierfeed/internal/disk"
)

// SecretFile is the name of the generated secret in the data folder.
const SecretFile = "jwt-secret"

const minSecretBytes = 32

func checkSecret(secret []byte) error {
	if len(secret) < minSecretBytes {
		return fmt.Errorf("--jwt-secret must be at least %d bytes; `openssl rand -hex 32` makes one", minSecretBytes)
	}
	return nil
}

// LoadSecret returns the secret kept in dir, and makes it first if there is none. It is text,
// so that it can be handed to the application that signs tokens.
func LoadSecret(dir string) ([]byte, error) {
	path := filepath.Join(dir, SecretFile)
	secret, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createSecret(dir, path); err == nil {
			secret, err = os.ReadFile(path)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("keeping the token secret in --data: %w", err)
	}
	if secret = bytes.TrimSpace(secret); len(secret) < minSecretBytes {
		return nil, fmt.Errorf("the secret in %s is shorter than %d bytes; delete the file to get a new one", path, minSecretBytes)
	}
	return secret, nil
}

func createSecret(dir, path string) error {
	if err := disk.MakeDir(dir); err != nil {
		return err
	}
	whole, err := disk.WriteTemp(dir, strings.NewReader(rand.Text()+rand.Text()+"\n"))
	if err != nil {
		return err
	}
	defer os.Remove(whole)
	// Unlike a rename, a link can't replace the secret of a process that started at the same time.
	if err := os.Link(whole, path); err != nil && !errors.Is(err, fs.ErrExist) {
		return err
	}
	return disk.SyncDir(dir)
}
