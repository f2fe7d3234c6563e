package console

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestAMessageHasItsLineToItself(t *testing.T) {
	for quiet, want := range map[bool]string{false: `reading[^\n]*\r +\rcut short\n$`, true: `^cut short\n$`} {
		var out strings.Builder
		c := &Console{Out: &out, Quiet: quiet}
		c.Progress("reading", 0, 3)
		c.Progress("reading", 1, 3)
		fmt.Fprintln(c, "cut short")
		assert.Regexp(t, want, out.String())
	}
}
