//go:build !linux

package watch

// A notifier gives no notices here, so every file is found by a walk.
type notifier struct{ notices chan notice }

func newNotifier() *notifier       { return &notifier{} }
func (*notifier) watchTree(string) {}
func (*notifier) close()           {}
