package auth

import (
	"crypto/ecdsa"
	"crypto/ed25519"
	"crypto/elliptic"
	"crypto/rsa"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
)

const (
	algSecret  = "HS256"
	minRSABits = 2048
)

// key checks signatures of one algorithm only. The algorithm follows from the kind of key and
// never from a token, so a public key can't be passed off as a secret.
type key struct {
	// id is empty unless the key came from a key set.
	id, alg  string
	material any
}

func publicKey(id string, material any) (key, error) {
	switch public := material.(type) {
	case *rsa.PublicKey:
		if public.N.BitLen() >= minRSABits {
			return key{id, "RS256", public}, nil
		}
	case *ecdsa.PublicKey:
		if public.Curve == elliptic.P256() {
			return key{id, "ES256", public}, nil
		}
	case ed25519.PublicKey:
		return key{id, "EdDSA", public}, nil
	}
	return key{}, fmt.Errorf("a key must be RSA of %d bits or more, P-256 or Ed25519", minRSABits)
}

// readPublicKeys reads every key in a PEM file, so that an old and a new one can overlap.
func readPublicKeys(path string) ([]key, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var keys []key
	for block, rest := pem.Decode(text); block != nil; block, rest = pem.Decode(rest) {
		material, err := parsePEM(block)
		if err != nil {
			return nil, err
		}
		public, err := publicKey("", material)
		if err != nil {
			return nil, err
		}
		keys = append(keys, public)
	}
	if len(keys) == 0 {
		return nil, errors.New("the file holds no PEM block, such as -----BEGIN PUBLIC KEY-----")
	}
	return keys, nil
}

func parsePEM(block *pem.Block) (any, error) {
	switch block.Type {
	case "PUBLIC KEY":
		return x509.ParsePKIXPublicKey(block.Bytes)
	case "RSA PUBLIC KEY":
		return x509.ParsePKCS1PublicKey(block.Bytes)
	case "CERTIFICATE":
		certificate, err := x509.ParseCertificate(block.Bytes)
		if err != nil {
			return nil, err
		}
		return certificate.PublicKey, nil
	default:
		return nil, fmt.Errorf("the file holds a %s; `openssl pkey -pubout -in FILE` gives the public key", block.Type)
	}
}
