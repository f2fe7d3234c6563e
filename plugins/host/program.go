package host

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
	"strings"
)

// A Program is a plugin's executable file.
type Program struct {
	Path   string
	SHA256 string // if not empty, the file's checksum in hexadecimal, verified before every start
}

// ParseProgram reads PATH or PATH@sha256:CHECKSUM.
func ParseProgram(text string) (Program, error) {
	path, sum, pinned := strings.Cut(text, "@sha256:")
	if bytes, err := hex.DecodeString(sum); pinned && (err != nil || len(bytes) != sha256.Size) {
		return Program{}, fmt.Errorf("the checksum %q of %s is not 64 hexadecimal digits", sum, path)
	}
	return Program{Path: path, SHA256: sum}, nil
}

// Checksum returns the SHA-256 of the file as it is now.
func (p Program) Checksum() (string, error) {
	file, err := os.Open(p.Path)
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}

func (p Program) verify() error {
	if p.SHA256 == "" {
		return nil
	}
	sum, err := p.Checksum()
	if err == nil && !strings.EqualFold(sum, p.SHA256) {
		return fmt.Errorf("its SHA-256 is %s, not the pinned %s: restore the file, or pin the new checksum if you trust it", sum, p.SHA256)
	}
	return err
}
