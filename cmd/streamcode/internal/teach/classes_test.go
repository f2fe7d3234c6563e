package teach

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestClassesKeepTheirEncoding(t *testing.T) {
	for before, after := range map[string]string{
		"\xff\xfe\xe9\x00\r\x00\n\x00": "\xff\xfe\xe9\x00\r\x00\n\x00\xfc\x00\r\x00\n\x00",
		"\xfe\xff\x00\xe9":             "\xfe\xff\x00\xe9\x00\n\x00\xfc\x00\n",
		"\ufeffé\r\n\r\n":              "\ufeffé\r\nü\r\n",
		"\xe9\n":                       "\xe9\n\xfc\n",
		"é\r":                          "é\nü\n",
	} {
		d := &Folder{Path: t.TempDir()}
		require.NoError(t, os.WriteFile(d.namesPath(), []byte(before), 0o666))
		_, err := d.load(t.Context())
		require.NoError(t, err)
		require.NoError(t, d.addNames("é", "ü"))
		require.NoError(t, d.saveNames())
		file, err := os.ReadFile(d.namesPath())
		require.NoError(t, err)
		assert.Equal(t, after, string(file))
	}
	_, _, err := parseNames([]byte("a\x00\n\x00"))
	assert.ErrorContains(t, err, "save it as UTF-8")
}

func TestOnlyAFrozenFrameIsDeleted(t *testing.T) {
	mosaic, err := readGrey("../../../../samples/mosaic.png")
	require.NoError(t, err)
	d := &Folder{Path: t.TempDir(), WritePicture: writeGrey}
	_, err = d.load(t.Context())
	require.NoError(t, err)
	for _, id := range []string{"holiday", "20260102-150405-123"} {
		e := newExample(id, mosaic, false)
		mask := e.mask()
		mask.Pix[0] = 0
		require.NoError(t, d.save(e.with(mask)))
		require.NoError(t, d.save(e))
	}
	left, _ := filepath.Glob(d.picturePath("*"))
	assert.Equal(t, []string{d.picturePath("holiday")}, left)
}
