package xmp

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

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

func update(t *testing.T, path string, keywords ...string) bool {
	changed, err := new(Updater).Update(path, keywords)
	require.NoError(t, err)
	return changed
}

func TestNewSidecar(t *testing.T) {
	path := filepath.Join(t.TempDir(), "a.jpg"+Suffix)
	assert.False(t, update(t, path))
	assert.NoFileExists(t, path)
	assert.True(t, update(t, path, "<sand> & 砂", "moss"))
	assert.False(t, update(t, path, "moss", "<sand> & 砂"))
	assert.Equal(t, map[string]any{"SourceFile": path, "Subject": "<sand> & 砂;moss", "Added": "<sand> & 砂;moss"}, exiftool(t, path))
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
		_, err := Merge([]byte(sidecar), []string{"moss"})
		assert.ErrorContains(t, err, "left as it is", sidecar)
	}
}

func FuzzMergeIsIdempotent(f *testing.F) {
	f.Add([]byte(edited))
	f.Add([]byte(blank))
	f.Fuzz(func(t *testing.T, sidecar []byte) {
		if once, err := Merge(sidecar, []string{"sand"}); err == nil {
			twice, err := Merge(once, []string{"sand"})
			require.NoError(t, err)
			assert.Equal(t, string(once), string(twice))
		}
	})
}
