package scratch

import (
	"runtime"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestAPoolKeepsWhatIsInUseAndDropsTheRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var p Pool[int]
		busy, spare := p.Get(), p.Get()
		p.Put(spare)
		for range 10 {
			p.Put(busy)
			runtime.GC()
			time.Sleep(maxIdle / 3)
			assert.Same(t, busy, p.Get())
		}
		assert.NotSame(t, spare, p.Get())
	})
}
