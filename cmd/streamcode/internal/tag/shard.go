package tag

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// A Shard is one of several parts of a tree. The zero value is the whole tree.
// A pointer to it is a flag value.
type Shard struct{ index, count uint64 }

// Set parses "I/N".
func (s *Shard) Set(text string) error {
	i, n, _ := strings.Cut(text, "/")
	index, errIndex := strconv.ParseUint(i, 10, 32)
	count, errCount := strconv.ParseUint(n, 10, 32)
	if errIndex != nil || errCount != nil || index >= count {
		return errors.New("shards are counted from 0, so four of them are 0/4, 1/4, 2/4 and 3/4")
	}
	*s = Shard{index, count}
	return nil
}

func (s *Shard) String() string { return fmt.Sprintf("%d/%d", s.index, max(s.count, 1)) }

// Type names the value in a command's help.
func (*Shard) Type() string { return "I/N" }

// holds depends on nothing but the name within the tree, so machines agree
// wherever they mount it, and a new file moves no other.
func (s *Shard) holds(name string) bool {
	if s.count <= 1 {
		return true
	}
	sum := sha256.Sum256([]byte(name))
	return binary.BigEndian.Uint64(sum[:])%s.count == s.index
}
