package folder

import (
	"cmp"
	"errors"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"streamcode/internal/scan"
)

// The words by which a mask's name differs from its picture's: a_mask.png belongs
// to a.png, and label_7.png to img_7.jpg.
var (
	maskWord    = wordPattern("masks?|labels?|gt|seg|segmentation|annotations?|anno")
	pictureWord = wordPattern("image|img|photo|rgb|sat")
)

// wordPattern matches the last of the words in a name, with what is around it.
func wordPattern(words string) *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(.*[^a-z])?(?:` + words + `)([^a-z].*)?$`)
}

// without takes a word, and the separator beside it, out of the last part of a path.
func without(word *regexp.Regexp, path string) string {
	const separators = " ._-"
	folder, name := filepath.Split(path)
	around := word.FindStringSubmatch(name)
	switch {
	case around == nil:
		return path
	case around[1] == "":
		return folder + strings.TrimLeft(around[2], separators)
	case strings.ContainsAny(around[1][len(around[1])-1:], separators):
		return folder + around[1][:len(around[1])-1] + around[2]
	}
	return folder + around[1] + around[2]
}

// pair returns the pictures, each with the mask that has its path below the
// folder of masks, and the masks that are left over.
func pair(pictures, masks *listing) (paired []file, orphans []string) {
	exact, loose := map[string]string{}, map[string]string{}
	for _, m := range masks.media {
		name := stem(masks.relative(m.path))
		if exact[name] == "" || hasExtension(m.path, ".png") {
			exact[name], loose[without(maskWord, name)] = m.path, m.path
		}
	}
	used := map[string]bool{}
	for _, f := range pictures.media {
		name := pictures.relative(f.path)
		f.mask = cmp.Or(exact[name], loose[name], exact[stem(name)], loose[stem(name)], loose[without(pictureWord, stem(name))])
		paired = append(paired, f)
		used[f.mask] = true
	}
	for _, m := range masks.media {
		if !used[m.path] {
			orphans = append(orphans, m.path)
		}
	}
	return paired, orphans
}

// isRegionMask reports whether a file is named NAME.mask.EXT, which is always a mask.
func isRegionMask(f file) bool { return hasExtension(stem(f.path), ".mask") }

// separate tells the masks in l from the pictures that they lie beside.
func separate(l *listing) (pictures, masks *listing) {
	named := func(f file) bool { return f.kind == scan.Picture && maskWord.MatchString(stem(filepath.Base(f.path))) }

	// A PNG may also have the name of a picture in another format, or its whole name.
	paths, stems := map[string]bool{}, map[string]bool{}
	for _, f := range l.media {
		paths[f.path] = true
		if f.kind == scan.Picture && !hasExtension(f.path, ".png") {
			stems[stem(f.path)] = true
		}
	}
	twin := func(f file) bool { return hasExtension(f.path, ".png") && (stems[stem(f.path)] || paths[stem(f.path)]) }

	for _, isMask := range []func(file) bool{named, twin} {
		pictures, masks = l.partition(func(f file) bool { return isMask(f) || isRegionMask(f) })
		paired, _ := pair(pictures, masks)
		if looksMasked(slices.DeleteFunc(paired, func(f file) bool { return isRegionMask(file{path: f.mask}) })) {
			return pictures, masks
		}
	}
	return l.partition(isRegionMask)
}

func (l *listing) partition(isMask func(file) bool) (pictures, masks *listing) {
	pictures, masks = &listing{root: l.root}, &listing{root: l.root}
	for _, f := range l.media {
		if isMask(f) {
			masks.media = append(masks.media, f)
		} else {
			pictures.media = append(pictures.media, f)
		}
	}
	return pictures, masks
}

// looksMasked reports whether most of the first few supposed masks are made of flat
// areas. A photograph may be named face_mask.jpg, too.
func looksMasked(files []file) bool {
	const few = 5
	tried, flat := 0, 0
	for _, f := range files {
		if f.mask == "" || tried == few {
			continue
		}
		tried++
		if m, _, err := readMask(f.mask); err == nil && m.IsFlat() {
			flat++
		}
	}
	return 2*flat > tried
}

// withMasks returns the pictures and videos of l, with the masks that lie beside
// them. A mask that matches nothing is skipped.
func (r *reader) withMasks(l *listing) []file {
	files, orphans := pair(separate(l))
	for _, path := range orphans {
		r.skipped(path, errors.New("no picture or video beside this mask has its name"))
	}
	return files
}
