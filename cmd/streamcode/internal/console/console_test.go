package console

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAMessageHasItsLineToItself(t *testing.T) {
	for quiet, want := range map[bool]string{false: `reading[^\n]*\r +\rcut short\n$`, true: `^cut short\n$`} {
		var out strings.Builder
		c := &Console{out: &out, terminal: true, Quiet: quiet}
		c.Progress("reading", 0, 3)
		c.Progress("reading", 1, 3)
		fmt.Fprintln(c, "cut short")
		assert.Regexp(t, want, out.String())
	}
}

func TestALogFileGetsNoBars(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	require.NoError(t, err)
	defer file.Close()
	c := New(file)
	c.Start("reading", 3)()
	fmt.Fprintln(c, "done")
	c.Clear()
	text, err := os.ReadFile(file.Name())
	require.NoError(t, err)
	assert.Equal(t, "done\n", string(text))
}
