package serve

import (
	"crypto/subtle"
	"errors"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

// guard keeps other machines, and other sites in the user's browser, from next.
func guard(token string, next http.Handler) http.Handler {
	return handler(func(w http.ResponseWriter, r *http.Request) error {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
		h.Set("Cross-Origin-Resource-Policy", "same-origin")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Cache-Control", "no-store")
		switch {
		// A site can point its own name at a loopback address, but it cannot know the token.
		case token == "" && !isLoopback(r.Host):
			return statusError{http.StatusForbidden, errors.New("without a token, the Host must be localhost or a loopback address")}
		case fromAnotherSite(r):
			return statusError{http.StatusForbidden, errors.New("requests from another Origin are refused")}
		case token != "" && r.URL.Path != healthPath && subtle.ConstantTimeCompare([]byte(tokenOf(r)), []byte(token)) == 0:
			if r.Header.Get("X-Requested-With") != "streamcode" { // each of the page's requests would open a prompt
				h.Set("WWW-Authenticate", `Basic realm="streamcode", charset="UTF-8"`)
			}
			return statusError{http.StatusUnauthorized, errors.New("give the token as the password, with any user name, or as a bearer token")}
		}
		next.ServeHTTP(w, r)
		return nil
	})
}

func isLoopback(hostPort string) bool {
	host := (&url.URL{Host: hostPort}).Hostname()
	address, err := netip.ParseAddr(host)
	return strings.EqualFold(host, "localhost") || err == nil && address.IsLoopback()
}

// fromAnotherSite reports whether another site made a browser send r. A link to the page is fine.
func fromAnotherSite(r *http.Request) bool {
	if site := r.Header.Get("Sec-Fetch-Site"); (site == "cross-site" || site == "same-site") && r.URL.Path != "/" {
		return true
	}
	origin := r.Header.Get("Origin")
	return origin != "" && !strings.EqualFold(origin, "http://"+r.Host) && !strings.EqualFold(origin, "https://"+r.Host)
}

func tokenOf(r *http.Request) string {
	if _, password, ok := r.BasicAuth(); ok {
		return password
	}
	return strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer ")
}
