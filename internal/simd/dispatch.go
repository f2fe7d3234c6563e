//go:build (amd64 || arm64) && !purego

package simd

// useKernels puts the kernels for AVX2 or NEON in the place of the twins.
func useKernels() {
	accelerated = true
	project, dots, combine, gather, scatter = projectSIMD, dotsSIMD, combineSIMD, gatherSIMD, scatterSIMD
	mixRows, addToRows, addGram8 = mixRowsSIMD, addToRowsSIMD, addGram8SIMD
	dotsWith, mixWide, addOuterWide = dotsWithSIMD, mixWideSIMD, addOuterWideSIMD
	Fused = map[string]FusedFilters{
		"I,|Ix|,|Iy|,|Ixx|,|Iyy|": plainEdgesSIMD, "C,|Ix|,|Iy|,|Ixx|,|Iyy|": centredEdgesSIMD,
		"C,|C|,edge,spot,|saddle|": shapesSIMD, "C,Ix,Iy,Ixx,Iyy,Ixy": derivativesSIMD,
	}
	twoLargest, smallestAbove, mostExceeding = twoLargestSIMD, smallestAboveSIMD, mostExceedingSIMD
	arc, roots, shrink = arcSIMD, rootsSIMD, shrinkSIMD
	cellGaps, cellColours, log2, blur = cellGapsSIMD, cellColoursSIMD, log2SIMD, blurSIMD
	weightedSum, deinterleave, surprise = weightedSumSIMD, deinterleaveSIMD, surpriseSIMD
	larger, smaller, raise = largerSIMD, smallerSIMD, raiseSIMD
	multiply, leaders = multiplySIMD, leadersSIMD
	sweep, rotate = sweepSIMD, rotateSIMD
	expandLuma, greyFromBGR, bgrFromYUV = expandLumaSIMD, greyFromBGRSIMD, bgrFromYUVSIMD
	bgrFromGrey, tint = bgrFromGreySIMD, tintSIMD
	addBytes, roundToBytes, resample = addBytesSIMD, roundToBytesSIMD, resampleSIMD
	loadGrey, loadChannel, halve, sum = loadGreySIMD, loadChannelSIMD, halveSIMD, sumSIMD
	filter, exceed, findArcs, intersect = filterSIMD, exceedSIMD, findArcsSIMD, intersectSIMD
	moments = [...]func([]int32, []int16, int){
		2: moments2SIMD, 3: moments3SIMD, 4: moments4SIMD, 5: moments5SIMD,
		6: moments6SIMD, 7: moments7SIMD, 8: moments8SIMD,
	}
	unrolled = map[int]*spdKernels{
		2: {factor2SIMD, relate2SIMD, addInverses2SIMD},
		3: {factor3SIMD, relate3SIMD, addInverses3SIMD},
		4: {factor4SIMD, relate4SIMD, addInverses4SIMD},
		5: {factor5SIMD, relate5SIMD, addInverses5SIMD},
		6: {factor6SIMD, relate6SIMD, addInverses6SIMD},
		7: {factor7SIMD, relate7SIMD, addInverses7SIMD},
		8: {factor8SIMD, relate8SIMD, addInverses8SIMD},
	}
}
