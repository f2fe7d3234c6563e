package xmp

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"streamcode/internal/metadata"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const edited = "<?xpacket begin=\"\ufeff\" id=\"W5M0MpCehiHzreSzNTczkc9d\"?>" + `
<x:xmpmeta xmlns:x="adobe:ns:meta/" x:xmptk="XMP Core 4.4.0-Exiv2">
 <rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">
  <rdf:Description rdf:about="" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:darktable="http://darktable.sf.net/"
    xmlns:dc="http://purl.org/dc/elements/1.1/" xmlns:lr="http://ns.adobe.com/lightroom/1.0/" xmlns:digiKam="http://www.digikam.org/ns/1.0/"
    xmp:Rating="4" xmp:Label="two&#xA;lines &amp; &quot;more&quot;">
   <!-- a note -->
   <darktable:history><rdf:Seq><rdf:li darktable:operation="exposure" darktable:params="00ff"/></rdf:Seq></darktable:history>
   <dc:subject><rdf:Bag><rdf:li>Köln</rdf:li><rdf:li>moss</rdf:li></rdf:Bag></dc:subject>
   <lr:hierarchicalSubject><rdf:Bag><rdf:li>places|Köln</rdf:li></rdf:Bag></lr:hierarchicalSubject>
   <digiKam:TagsList><rdf:Seq><rdf:li>places/Köln</rdf:li></rdf:Seq></digiKam:TagsList>
  </rdf:Description>
 </rdf:RDF>
</x:xmpmeta>
<?xpacket end="w"?>`

// exiftool returns all that a sidecar holds, lists joined by semicolons.
func exiftool(t *testing.T, path string) map[string]any {
	output, err := exec.Command("exiftool", "-json", "-sep", ";", "-xmp:all", "-warning", "-error", path).Output()
	require.NoError(t, err)
	var files []map[string]any
	require.NoError(t, json.Unmarshal(output, &files))
	return files[0]
}

// update updates the sidecar at path, of a picture with no metadata.
func update(t *testing.T, path string, keywords ...string) bool {
	return updateWith(t, metadata.Picture{}, path, keywords...)
}

func updater(m metadata.Picture) *Updater {
	return &Updater{ReadMetadata: func(string) (metadata.Picture, error) { return m, nil }}
}

func updateWith(t *testing.T, m metadata.Picture, path string, keywords ...string) bool {
	changed, err := updater(m).Update(strings.TrimSuffix(path, Suffix), keywords)
	require.NoError(t, err)
	return changed
}

func TestNewSidecar(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.jpg"+Suffix)
	assert.False(t, update(t, path))
	assert.NoFileExists(t, path)
	assert.True(t, update(t, path, "<sand> & 砂", "moss"))
	assert.False(t, update(t, path, "moss", "<sand> & 砂"))
	const both = "<sand> & 砂;moss"
	assert.Equal(t, map[string]any{"SourceFile": path, "Subject": both, "Added": both, "HierarchicalSubject": both, "TagsList": both}, exiftool(t, path))
}

// holding returns a sidecar with one description.
func holding(attributes, elements string) []byte {
	return []byte(`<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:RDF xmlns:rdf="` + rdfURI + `" xmlns:xmp="http://ns.adobe.com/xap/1.0/" xmlns:dc="` + dcURI + `">` +
		`<rdf:Description rdf:about="" ` + attributes + `>` + elements + `</rdf:Description></rdf:RDF></x:xmpmeta>`)
}

const subjectMoss = `<dc:subject><rdf:Bag><rdf:li>moss</rdf:li></rdf:Bag></dc:subject>`

func TestANewSidecarHidesNothing(t *testing.T) {
	t.Chdir(t.TempDir())
	short := holding(`xmp:Rating="2"`, `<dc:subject><rdf:Bag><rdf:li>holiday</rdf:li></rdf:Bag></dc:subject>`)
	require.NoError(t, os.WriteFile("a.xmp", short, 0o666))
	m := metadata.Picture{
		XMP:  []byte(edited + "\x00"),
		IPTC: map[int][]string{25: {"caf\xe9", "moss"}, 90: {"Köln"}, 120: {"The cathedral"}},
		EXIF: map[int]string{metadata.EXIFArtist: "Ann", metadata.EXIFDescription: "DIGITAL CAMERA"},
	}
	updateWith(t, m, "a.jpg.xmp", "moss", "sand")
	updateWith(t, m, "a.jpg.xmp", "bark")
	assert.Equal(t, map[string]any{
		"SourceFile": "a.jpg.xmp", "Rating": 2.0, "Label": "two\nlines & \"more\"", "HistoryOperation": "exposure", "HistoryParams": "00ff",
		"City": "Köln", "Description": "The cathedral", "Creator": "Ann", "Added": "bark",
		"Subject":             "holiday;Köln;moss;café;bark",
		"HierarchicalSubject": "places|Köln;holiday;moss;café;bark",
		"TagsList":            "places/Köln;holiday;moss;café;bark",
	}, exiftool(t, "a.jpg.xmp"))

	require.NoError(t, os.WriteFile("b.xmp", []byte("notes"), 0o666))
	_, err := updater(m).Update("b.jpg", []string{"moss"})
	assert.ErrorContains(t, err, "would hide b.xmp")
	assert.NoFileExists(t, "b.jpg.xmp")
}

func TestASidecarOfOurKeywordsAloneIsCompleted(t *testing.T) {
	t.Chdir(t.TempDir())
	ours := holding(`xmlns:streamcode="urn:streamcode:xmp:1/" streamcode:Added="moss"`, subjectMoss)
	require.NoError(t, os.WriteFile("a.jpg.xmp", ours, 0o666))
	m := metadata.Picture{XMP: holding(`xmp:Rating="5"`, ""), IPTC: map[int][]string{25: {"Oslo"}}}
	assert.True(t, updateWith(t, m, "a.jpg.xmp", "moss"))
	assert.False(t, updateWith(t, m, "a.jpg.xmp", "moss"))
	assert.Subset(t, exiftool(t, "a.jpg.xmp"), map[string]any{"Rating": 5.0, "TagsList": "moss;Oslo", "Added": "moss"})
}

func TestANewHierarchyHidesNoKeyword(t *testing.T) {
	t.Chdir(t.TempDir())
	require.NoError(t, os.WriteFile("a.jpg.xmp", holding(`xmp:Label="red"`, subjectMoss), 0o666))
	updateWith(t, metadata.Picture{XMP: holding(`xmp:Rating="5"`, ""), IPTC: map[int][]string{25: {"Oslo"}}}, "a.jpg.xmp", "sand")
	got := exiftool(t, "a.jpg.xmp")
	assert.Equal(t, "moss;Oslo;sand", got["TagsList"])
	assert.NotContains(t, got, "Rating", "the user's own sidecar has the last word")
}

func TestWhatIsSavedMeanwhileIsKept(t *testing.T) {
	t.Chdir(t.TempDir())
	u := Updater{ReadMetadata: func(string) (metadata.Picture, error) {
		return metadata.Picture{}, os.WriteFile("a.jpg.xmp", holding(`xmp:Rating="3"`, ""), 0o666)
	}}
	_, err := u.Update("a.jpg", []string{"moss"})
	require.NoError(t, err)
	assert.Subset(t, exiftool(t, "a.jpg.xmp"), map[string]any{"Rating": 3.0, "Subject": "moss"})
}

func TestOnlyOurKeywordsChange(t *testing.T) {
	target, path := filepath.Join(t.TempDir(), "real.xmp"), filepath.Join(t.TempDir(), "a.jpg.xmp")
	require.NoError(t, os.WriteFile(target, []byte(edited), 0o600))
	require.NoError(t, os.Symlink(target, path))
	want := exiftool(t, target)
	require.Contains(t, want, "HistoryParams")

	update(t, path, "moss", "sand")
	update(t, path, "bark")
	want["Subject"], want["Added"] = "Köln;moss;bark", "bark"
	want["HierarchicalSubject"], want["TagsList"] = "places|Köln;bark", "places/Köln;bark"
	assert.Equal(t, want, exiftool(t, target))
	info, err := os.Stat(target)
	require.NoError(t, err)
	assert.EqualValues(t, 0o600, info.Mode())

	require.NoError(t, exec.Command("exiftool", "-overwrite_original", "-subject-=bark", target).Run())
	assert.False(t, update(t, path, "bark"), "a keyword that the user deleted stays away")
}

func TestOtherSpellings(t *testing.T) {
	const rdf, dc = `xmlns:rdf="` + rdfURI + `"`, `"http://purl.org/dc/elements/1.1/"`
	for name, sidecar := range map[string]string{
		"attribute": `<rdf:RDF ` + rdf + `><rdf:Description xmlns:dc=` + dc + ` dc:subject="old"/></rdf:RDF>`,
		"bare text": "\ufeff" + `<rdf:RDF ` + rdf + `><rdf:Description xmlns:dc=` + dc + `><dc:subject>old</dc:subject></rdf:Description></rdf:RDF>`,
		"prefixes": `<x:xmpmeta xmlns:x="adobe:ns:meta/"><r:RDF xmlns:r="` + rdfURI + `"><r:Description r:about="uuid:1" xmlns:d=` + dc + `>` +
			`<d:subject><r:Bag><r:li>old</r:li></r:Bag></d:subject></r:Description></r:RDF></x:xmpmeta>`,
	} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "a.xmp")
			require.NoError(t, os.WriteFile(path, []byte(sidecar), 0o666))
			update(t, path, "new")
			assert.Equal(t, "old;new", exiftool(t, path)["Subject"])
		})
	}
}

func TestWhatIsNotUnderstoodIsRefused(t *testing.T) {
	for _, sidecar := range []string{"notes", "<html/>", "\xff\xfe<\x00", edited[:len(edited)/2], blank[:len(blank)-len("</x:xmpmeta>\n")]} {
		_, err := merge([]byte(sidecar), []string{"moss"}, noHeritage)
		assert.ErrorContains(t, err, "left as it is", sidecar)
	}
}

func FuzzMergeIsIdempotent(f *testing.F) {
	f.Add([]byte(edited))
	f.Add([]byte(blank))
	f.Fuzz(func(t *testing.T, sidecar []byte) {
		if once, err := merge(sidecar, []string{"sand"}, noHeritage); err == nil {
			twice, err := merge(once, []string{"sand"}, noHeritage)
			require.NoError(t, err)
			assert.Equal(t, string(once), string(twice))
		}
	})
}
