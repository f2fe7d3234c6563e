// Package address reads URLs as users type them, for cameras and brokers, and
// removes passwords and tokens from the names and errors that are shown.
package address

import (
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"regexp"
	"strconv"
	"strings"
	"sync"
)

// secrets matches the parameters in which cameras take a password.
var secrets = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)((?:pass\w*|pas|pwd?|psw|pswd|\bp|token|secret|key|auth|\bsig|signature)=)[^&\s]*`)
})

// IsURL reports whether text begins with a scheme and "://".
func IsURL(text string) bool {
	scheme, _, ok := strings.Cut(text, "://")
	return ok && !strings.ContainsAny(scheme, `/\`)
}

// HasLogin reports whether text, URL or not, holds something like "USER:PASSWORD@".
func HasLogin(text string) bool {
	_, rest, _ := strings.Cut(text, ":")
	return strings.Contains(rest, "@")
}

// Parse returns a URL and a name for it that is safe to show. The password may
// hold any character unescaped: it runs up to the last "@".
func Parse(text string) (u *url.URL, name string, err error) {
	scheme, rest, _ := strings.Cut(text, "://")
	var user *url.Userinfo
	if at := loginEnd(rest); at >= 0 {
		login, password, _ := strings.Cut(rest[:at], ":")
		user, rest = url.UserPassword(unescape(login), unescape(password)), rest[at+1:]
	}
	name = hide(scheme + "://" + rest)
	if u, err = url.Parse(scheme + "://" + strings.ReplaceAll(rest, "#", "%23")); err != nil || u.Hostname() == "" {
		return nil, name, fmt.Errorf("%q is not a valid URL", name)
	}
	u.User = user
	return u, name, nil
}

// loginEnd returns the place of the "@" that ends the login, or −1. A later one
// may be in a path that follows no colon, or in a secret in the query.
func loginEnd(text string) int {
	if before, query, ok := strings.Cut(text, "?"); ok && strings.Contains(before, "/") {
		if at := strings.LastIndexByte(text, '@'); at > len(before) && !strings.Contains(hide(query), "@") {
			text = before
		}
	}
	at := strings.LastIndexByte(text, '@')
	if login, _, _ := strings.Cut(text[:max(at, 0)], ":"); strings.Contains(login, "/") {
		return strings.LastIndexByte(text[:strings.IndexByte(text, '/')], '@')
	}
	return at
}

func unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}

func hide(text string) string { return secrets().ReplaceAllString(text, "${1}xxxxx") }

// Cause returns what went wrong with a connection, without its URL or ports.
func Cause(err error) error {
	if e, ok := errors.AsType[*url.Error](err); ok {
		err = e.Err
	}
	if e, ok := errors.AsType[*net.OpError](err); ok {
		err = e.Err
	}
	if e, ok := errors.AsType[*os.SyscallError](err); ok {
		err = e.Err
	}
	if e, ok := errors.AsType[*net.DNSError](err); ok {
		return fmt.Errorf("cannot find the host %s", e.Name)
	}
	words := strings.Fields(err.Error())
	for i, word := range words {
		if IsURL(word) {
			_, words[i], _ = Parse(word)
		}
	}
	return errors.New(hide(strings.Join(words, " ")))
}

// Hide returns message with a safe name in place of each URL among words, as
// typed or quoted.
func Hide(message string, words []string) string {
	for _, word := range words {
		if !IsURL(word) {
			continue
		}
		_, name, err := Parse(word)
		if err != nil {
			name = "the URL"
		}
		message = strings.NewReplacer(strconv.Quote(word), strconv.Quote(name), word, name).Replace(message)
	}
	return message
}
