package stream

import (
	"context"
	"errors"
	"net/url"
	"sync"
	"time"
)

// Cameras lock an account after five to seven failed logins within half an hour.
const (
	secondTry    = 10 * time.Second // after the first refusal
	laterTries   = 35 * time.Minute
	loginSpacing = 200 * time.Millisecond // between the streams of one account, so that each hears of the last one's refusal
)

var errPassword = errors.New("the camera refuses the user name or password: " +
	"so as not to lock the account, it is tried a second time after 10 s, and then only every 35 minutes")

// refusals counts failed logins in a row.
type refusals struct {
	count int
	last  time.Time
}

func (r *refusals) add() { r.count, r.last = r.count+1, time.Now() }

func (r *refusals) allowTry() bool {
	since := time.Since(r.last)
	return r.count == 0 || r.count == 1 && since >= secondTry || since >= laterTries
}

// An account is a user name and password at one host. A recorder's streams
// share one, and it counts their failures together.
type account struct {
	mu       sync.Mutex
	refusals refusals
	works    bool      // some stream has logged in, so a refusal concerns only the stream that gets it
	nextTurn time.Time // to try it
}

// accounts holds each *account by its login and host.
var accounts sync.Map

// A login spaces out one stream's attempts to connect.
type login struct {
	account  *account
	refusals refusals
	worked   bool
}

func newLogin(u *url.URL) *login {
	key := u.User.String() + "@" + u.Host
	if u.User == nil { // any password is in the path or the query
		key = u.String()
	}
	shared, _ := accounts.LoadOrStore(key, new(account))
	a, _ := shared.(*account)
	return &login{account: a}
}

// try calls connect, unless that could lock the account.
func (l *login) try(ctx context.Context, connect func() error) error {
	if !l.allowed() {
		return errPassword
	}
	select {
	case <-time.After(l.account.takeTurn()):
	case <-ctx.Done():
		return ctx.Err()
	}
	if !l.allowed() {
		return errPassword
	}
	err := connect()
	l.record(err)
	return err
}

// takeTurn returns how long to wait before trying the account.
func (a *account) takeTurn() time.Duration {
	a.mu.Lock()
	defer a.mu.Unlock()
	wait := max(time.Until(a.nextTurn), 0)
	a.nextTurn = time.Now().Add(wait + loginSpacing)
	return wait
}

func (l *login) allowed() bool {
	a := l.account
	a.mu.Lock()
	defer a.mu.Unlock()
	return l.refusals.allowTry() && (a.works || a.refusals.allowTry())
}

func (l *login) record(err error) {
	a := l.account
	a.mu.Lock()
	defer a.mu.Unlock()
	switch {
	case err == nil:
		l.refusals, l.worked = refusals{}, true
		a.refusals, a.works = refusals{}, true
	case errors.Is(err, errPassword):
		l.refusals.add()
		a.refusals.add()
		if l.worked { // the password has been changed
			l.worked, a.works = false, false
		}
	}
}
