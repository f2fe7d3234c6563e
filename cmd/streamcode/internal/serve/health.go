package serve

import (
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
)

// healthPath needs no token, so it tells nothing but counts.
const healthPath = "/healthz"

// health fails while any live source gives no usable pictures.
func (s *Server) health(w http.ResponseWriter, _ *http.Request) {
	feeds, faults := s.allFeeds(), map[string]int{}
	for _, feed := range feeds {
		if fault := feed.fault(); fault != "" {
			faults[fault]++
		}
	}
	var lines []string
	for _, fault := range slices.Sorted(maps.Keys(faults)) {
		lines = append(lines, fmt.Sprintf("%s in %d of %d sources", fault, faults[fault], len(feeds)))
	}
	if lines != nil {
		http.Error(w, strings.Join(lines, "\n"), http.StatusServiceUnavailable)
		return
	}
	write(w, "text/plain; charset=utf-8", []byte("ok\n"))
}
