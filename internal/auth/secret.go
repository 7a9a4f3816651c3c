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
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tierfeed/tierfeed/internal/disk"
	"github.com/tierfeed/tierfeed/internal/post"
)

// SecretFile is the name of the generated secret in the data folder.
const SecretFile = "jwt-secret"

// The values of the tierfeed_role claim.
const (
	RoleAdmin   = "admin"
	RoleMetrics = "metrics"
)

const (
	minSecretBytes = 32
	// ownIssuer marks the tokens that Mint makes.
	ownIssuer = "tierfeed"
)

// Mint makes a token that a node with this secret accepts, whatever issuer and audience it
// asks of outside tokens. The role is empty for an ordinary user.
func Mint(secret []byte, userID, role string, ttl time.Duration) (string, error) {
	if err := errors.Join(checkSecret(secret), post.CheckUserID("--user", userID)); err != nil {
		return "", err
	}
	now := time.Now()
	claims := jwt.MapClaims{"iss": ownIssuer, "sub": userID, "iat": now.Unix(), "exp": now.Add(ttl).Unix()}
	switch role {
	case "":
	case RoleAdmin, RoleMetrics:
		claims["tierfeed_role"] = role
	default:
		return "", errors.New("--role must be admin or metrics")
	}
	if ttl < time.Second {
		return "", errors.New("--ttl must be at least 1s")
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(secret)
}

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
