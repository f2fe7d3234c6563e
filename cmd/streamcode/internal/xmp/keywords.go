package xmp

import (
	"slices"
	"strings"
)

var (
	subject = property{"dc", dcURI, "subject"}
	added   = property{"streamcode", "urn:streamcode:xmp:1/", "Added"}

	// Photo managers read these in place of subject, and Immich reads nothing else.
	lightroomTags = property{"lr", "http://ns.adobe.com/lightroom/1.0/", "hierarchicalSubject"} // places|Köln
	digiKamTags   = property{"digiKam", "http://www.digikam.org/ns/1.0/", "TagsList"}           // places/Köln
	hierarchies   = []property{lightroomTags, digiKamTags}

	otherSeparator = strings.NewReplacer("|", "/", "/", "|")
)

// keywords returns those in any of the three lists.
func (r rdf) keywords() []string {
	return slices.Concat(r.find(subject).values(), r.find(lightroomTags).values(), r.find(digiKamTags).values())
}

// changes says how keywords differ from those added before. A keyword that was
// there first stays the user's. One that the user has deleted is still listed
// as added, and so does not come back.
func (r rdf) changes(keywords []string) (stale, fresh []string) {
	before := r.find(added).values()
	return without(before, keywords), without(without(keywords, before), r.keywords())
}

func (r rdf) hasHierarchy() bool {
	return r.find(lightroomTags).Element != nil || r.find(digiKamTags).Element != nil
}

// lacksHierarchies reports whether one of keywords is listed only where Immich does not look.
func (r rdf) lacksHierarchies(keywords []string) bool {
	listed := r.find(subject).values()
	return !r.hasHierarchy() && slices.ContainsFunc(keywords, func(k string) bool { return slices.Contains(listed, k) })
}

// onlyOurs reports whether a sidecar is new, or holds nothing but added keywords.
func (r rdf) onlyOurs() bool {
	for _, p := range r.properties() {
		if !p.is(subject) && !p.is(added) {
			return false
		}
	}
	return len(without(r.find(subject).values(), r.find(added).values())) == 0
}

// paths returns every keyword with the levels above it, as Lightroom writes them.
func (r rdf) paths() []string {
	paths := r.find(lightroomTags).values()
	for _, path := range r.find(digiKamTags).values() {
		paths = append(paths, otherSeparator.Replace(path))
	}
	levels := strings.Split(strings.Join(paths, "|"), "|")
	return append(paths, without(r.find(subject).values(), levels)...)
}

// addPaths adds paths to both hierarchies.
func (r rdf) addPaths(paths []string) {
	swapped := make([]string, len(paths))
	for i, path := range paths {
		swapped[i] = otherSeparator.Replace(path)
	}
	r.findOrCreate(lightroomTags).add(bag, paths)
	r.findOrCreate(digiKamTags).add(sequence, swapped)
}

// setKeywords puts keywords in place of those that were added before.
func (r rdf) setKeywords(keywords []string) {
	stale, fresh := r.changes(keywords)
	for _, p := range append([]property{subject, added}, hierarchies...) {
		r.findOrCreate(p).edit(stale, fresh)
	}
}

func without(all, some []string) []string {
	return slices.DeleteFunc(slices.Clone(all), func(s string) bool { return slices.Contains(some, s) })
}
