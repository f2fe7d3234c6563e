package train

import "sync"

// A progress hears how many of a stage's steps are done.
type progress func(stage string, done, total int)

// steps starts a stage, and returns the function that counts one of its steps.
func (report progress) steps(stage string, total int) (step func()) {
	var mu sync.Mutex
	done := 0
	report(stage, done, total)
	return func() {
		mu.Lock()
		defer mu.Unlock()
		done++
		report(stage, done, total)
	}
}
