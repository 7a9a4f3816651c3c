//go:build linux

package main

import (
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/tierfeed/tierfeed/bench/corpus"
	"github.com/tierfeed/tierfeed/internal/auth"
)

const issuer = "https://id.example.com/"

func (l *lab) publicKeyFile() string { return filepath.Join(l.cache, "public-key.pem") }

// keyFlags make a server accept the lab's tokens.
func (l *lab) keyFlags() []string {
	return []string{"--jwt-public-key", l.publicKeyFile(), "--jwt-issuer", issuer}
}

// loadTokens keeps the RS256 tokens between runs, since signing them takes seconds.
func (l *lab) loadTokens() ([]string, error) {
	file := filepath.Join(l.cache, "tokens")
	kept, _ := os.ReadFile(file)
	if tokens := strings.Fields(string(kept)); len(tokens) == corpus.FirstAuthor {
		return tokens, nil
	}
	progress("signing tokens")
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		return nil, err
	}
	public, err := x509.MarshalPKIXPublicKey(&key.PublicKey)
	if err != nil {
		return nil, err
	}
	if err := os.WriteFile(l.publicKeyFile(), pem.EncodeToMemory(&pem.Block{Type: "PUBLIC KEY", Bytes: public}), 0o600); err != nil {
		return nil, err
	}
	tokens, now := make([]string, corpus.FirstAuthor), time.Now()
	for user := range tokens {
		tokens[user], err = jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.RegisteredClaims{
			Issuer: issuer, Subject: corpus.UserID(user), IssuedAt: jwt.NewNumericDate(now), ExpiresAt: jwt.NewNumericDate(now.AddDate(10, 0, 0)),
		}).SignedString(key)
		if err != nil {
			return nil, err
		}
	}
	return tokens, os.WriteFile(file, []byte(strings.Join(tokens, "\n")), 0o600)
}

// mint makes an HS256 token, for users who are not timed viewers.
func (l *lab) mint(userID, role string) string {
	token, err := auth.Mint([]byte(l.secret), userID, role, 24*time.Hour)
	if err != nil {
		panic(err) // The arguments are the benchmark's own.
	}
	return token
}

func (l *lab) adminToken() string { return l.mint("admin", auth.RoleAdmin) }
