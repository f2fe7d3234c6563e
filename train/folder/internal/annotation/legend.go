package annotation

import (
	"errors"
	"fmt"
	"image/color"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Background is the class that annotation tools give to whatever is not marked.
const Background = "background"

// A Legend is what a data set says of its classes. An empty name means no class.
type Legend struct {
	File     string   // that gave the names
	Names    []string // by number
	Swatches []Swatch // from labelmap.txt
	Written  []string // the classes for which streamcode wrote masks, if they are not Names

	// Numbered says that the masks are known to hold numbers, even if those are
	// only 0 and 255.
	Numbered bool
}

// A Swatch is the colour of a class.
type Swatch struct {
	Colour color.RGBA
	Name   string
}

// legendFiles are the names under which tools list classes: ours, LabelMe's,
// Roboflow's, and CVAT's for Pascal VOC.
var legendFiles = []struct {
	name  string
	parse func(l *Legend, lines []string) error
}{
	{"classes.txt", (*Legend).parseNames},
	{"class_names.txt", (*Legend).parseNames},
	{"_classes.csv", (*Legend).parseTable},
	{"labelmap.txt", (*Legend).parseColours},
}

// ReadLegend reads the lists of classes in the first of the folders that has any.
// Without one, the legend is empty.
func ReadLegend(folders ...string) (Legend, error) {
	for _, folder := range folders {
		var l Legend
		for _, kind := range legendFiles {
			path := filepath.Join(folder, kind.name)
			lines, err := ReadLines(path)
			if errors.Is(err, fs.ErrNotExist) {
				continue
			}
			var one Legend
			if err == nil {
				err = kind.parse(&one, lines)
			}
			if err != nil {
				return l, fmt.Errorf("%s: %w", path, err)
			}
			if l.File == "" {
				l.File, l.Names = path, one.Names
			}
			l.Swatches = one.Swatches
		}
		if l.File != "" {
			return l, nil
		}
	}
	return Legend{}, nil
}

// ReadLines returns the lines of a text file, without the space around them.
func ReadLines(path string) ([]string, error) {
	data, err := readText(path)
	if err != nil {
		return nil, err
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	text = strings.TrimRight(text, " \t\n\x1a")
	if text == "" {
		return nil, errors.New("it is empty")
	}
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return nil, fmt.Errorf("line %d is not UTF-8: save the file in that encoding", i+1)
		}
		lines[i] = strings.TrimSpace(line)
	}
	return lines, nil
}

// className returns the class that a tool's name stands for.
func className(name string) string {
	switch name = strings.TrimSpace(name); name {
	case "-", "__ignore__":
		return ""
	case "_background_", "__background__":
		return Background
	}
	return name
}

func (l *Legend) parseNames(lines []string) error {
	for _, line := range lines {
		l.Names = append(l.Names, className(line))
	}
	return nil
}

var tableRow = regexp.MustCompile(`^"?(\d{1,3})"?\s*[,;\t]\s*"?(.*?)"?$`)

// parseTable reads rows of a number and a name, below a header.
func (l *Legend) parseTable(lines []string) error {
	for _, line := range lines {
		row := tableRow.FindStringSubmatch(line)
		if row == nil {
			continue
		}
		number, _ := strconv.Atoi(row[1]) // three digits
		for len(l.Names) <= number {
			l.Names = append(l.Names, "")
		}
		l.Names[number] = className(row[2])
	}
	if l.Names == nil {
		return errors.New("no row has a pixel value and a class")
	}
	return nil
}

var colourRow = regexp.MustCompile(`^(.*?):\s*(\d+)\s*,\s*(\d+)\s*,\s*(\d+)\s*(:.*)?$`)

// parseColours reads lines such as "road:128,64,128::".
func (l *Legend) parseColours(lines []string) error {
	owners := map[color.RGBA]string{}
	for i, line := range lines {
		row := colourRow.FindStringSubmatch(line)
		if line == "" || line == "#" || strings.HasPrefix(line, "# ") || row == nil && line[0] == '#' {
			continue
		}
		if row == nil {
			return fmt.Errorf("line %d is %q, and should be a name and a colour, such as road:128,64,128", i+1, line)
		}
		s := Swatch{color.RGBA{A: 255}, className(row[1])}
		for k, channel := range []*uint8{&s.Colour.R, &s.Colour.G, &s.Colour.B} {
			level, err := strconv.ParseUint(row[2+k], 10, 8)
			if err != nil {
				return fmt.Errorf("line %d has %s in its colour, and the most is 255", i+1, row[2+k])
			}
			*channel = uint8(level)
		}
		if s == (Swatch{vocVoid, "ignored"}) { // as CVAT lists it
			s.Name = ""
		}
		if owner, taken := owners[s.Colour]; taken && owner != s.Name {
			return fmt.Errorf("line %d gives %q the colour of %q", i+1, s.Name, owner)
		}
		owners[s.Colour] = s.Name
		l.Names, l.Swatches = append(l.Names, s.Name), append(l.Swatches, s)
	}
	return nil
}

// HasLegend reports whether a folder holds a list of classes.
func HasLegend(folder string) bool {
	l, err := ReadLegend(folder)
	return l.File != "" || err != nil
}
