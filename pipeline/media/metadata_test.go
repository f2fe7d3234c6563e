package media

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"streamcode/internal/metadata"
)

func TestMetadataOfEveryFormat(t *testing.T) {
	inStudio(t)
	run(t, "heif-enc -o a.heic scene.png")
	for path, hasIPTC := range map[string]bool{
		convert(t, "a.jpg"): true, convert(t, "a.png"): true, convert(t, "a.tif"): true, convert(t, "a.webp"): false, "a.heic": false,
	} {
		run(t, "exiftool -q -overwrite_original -XMP:Rating=4 -EXIF:Artist=Ann -IPTC:Keywords=Oslo -IPTC:Keywords=fjord -Photoshop:URL=odd "+path)
		m, err := ReadMetadata(path)
		require.NoError(t, err)
		assert.Contains(t, string(m.XMP), "<xmp:Rating>4<", path)
		assert.Equal(t, map[int]string{metadata.EXIFArtist: "Ann"}, m.EXIF, path)
		if hasIPTC {
			assert.Equal(t, []string{"Oslo", "fjord"}, m.IPTC[25], path)
		}
	}
}
