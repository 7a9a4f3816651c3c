package disk

import (
	"errors"
	"os"
)

// Scratch is a temporary file that goes when it is closed. Except on Windows it has no name,
// so it goes with a killed process too.
type Scratch struct {
	*os.File
	// named says that the file could not be removed while it was open.
	named bool
}

// NewScratch makes a Scratch in the system's temporary folder.
func NewScratch() (*Scratch, error) {
	file, err := os.CreateTemp("", "tierfeed-*")
	if err != nil {
		return nil, err
	}
	return &Scratch{File: file, named: os.Remove(file.Name()) != nil}, nil
}

func (s *Scratch) Close() error {
	err := s.File.Close()
	if s.named {
		return errors.Join(err, os.Remove(s.Name()))
	}
	return err
}
