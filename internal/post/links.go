package post

import "strings"

// FilesPath is where uploads are put and images served, followed by the object's key.
const FilesPath = "/api/v1/files/"

// UploadKeyLength is the number of hex digits in an object key.
const UploadKeyLength = 32

const uploadScheme = "upload:"

// Links turns image addresses into their stored form and back. Our own are stored by key, so
// that they follow the site to a new address.
type Links struct {
	// PublicURL has no trailing slash. Empty makes addresses root-relative.
	PublicURL string
}

// File is the address of an upload.
func (l Links) File(key string) string { return l.PublicURL + FilesPath + key }

// Store returns the stored form of an address.
func (l Links) Store(address string) string {
	key, ours := strings.CutPrefix(strings.TrimPrefix(address, l.PublicURL), FilesPath)
	key, _, _ = strings.Cut(key, "?")
	if !ours || !ValidUploadKey(key) {
		return address
	}
	return uploadScheme + key
}

// Resolve returns the address that clients see for a stored one.
func (l Links) Resolve(stored string) string {
	if key, ours := UploadKey(stored); ours {
		return l.File(key)
	}
	return stored
}

// UploadKey returns the key of the upload that a stored address names, if it names one.
func UploadKey(stored string) (key string, ok bool) { return strings.CutPrefix(stored, uploadScheme) }

// ValidUploadKey reports whether key has the form of an object key: 32 lower-case hex digits.
func ValidUploadKey(key string) bool {
	return len(key) == UploadKeyLength && strings.Trim(key, "0123456789abcdef") == ""
}
