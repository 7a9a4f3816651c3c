package demo

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"
	"math/rand/v2"
)

const (
	coverWidth, coverHeight = 720, 405
	// shades is the length of the palette, which runs from the sun through the sky to the nearest hill.
	shades = 96
	ridges = 4
)

// cover draws hills under a sun. Since its colours lie along one ramp, an edge is smoothed by
// mixing two palette indexes, and the file stays small and quick to make.
func cover(seed uint64) ([]byte, error) {
	random := rand.New(rand.NewPCG(seed, 1))
	picture := image.NewPaletted(image.Rect(0, 0, coverWidth, coverHeight), ramp(random.Float64()*2*math.Pi))
	sunX, sunY, radius := coverWidth*(0.15+0.7*random.Float64()), coverHeight*(0.2+0.15*random.Float64()), 24+24*random.Float64()
	var phases [ridges]float64
	for i := range phases {
		phases[i] = random.Float64() * 100
	}

	for x := range coverWidth {
		var tops [ridges]float64
		for i, phase := range phases {
			along := float64(x) / coverWidth * float64(9-i)
			tops[i] = coverHeight * (0.46 + 0.13*float64(i) + 0.06*math.Sin(along+phase) + 0.02*math.Sin(2.7*along+3*phase))
		}
		for y := range coverHeight {
			dx, dy := float64(x)-sunX, float64(y)-sunY
			shade := mix(26-0.08*float64(y), 0, radius-math.Sqrt(dx*dx+dy*dy))
			for i, top := range tops {
				shade = mix(shade, float64(38+18*i), float64(y)-top)
			}
			picture.Pix[y*picture.Stride+x] = uint8(shade)
		}
	}
	var file bytes.Buffer
	err := (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&file, picture)
	return file.Bytes(), err
}

// mix covers a shade with another, given how many pixels inside the other's edge the point lies.
func mix(under, over, inside float64) float64 {
	switch {
	case inside <= 0:
		return under
	case inside >= 1:
		return over
	}
	return under + (over-under)*inside
}

// ramp runs from light to dark while its hue, an angle, drifts.
func ramp(hue float64) color.Palette {
	palette := make(color.Palette, shades)
	for i := range palette {
		depth := float64(i) / shades
		chroma, angle := 4+26*math.Sin(2.4*depth), hue+1.3*depth
		palette[i] = color.RGBAModel.Convert(color.YCbCr{
			Y: uint8(250 - 200*depth), Cb: uint8(128 + chroma*math.Cos(angle)), Cr: uint8(128 + chroma*math.Sin(angle)),
		})
	}
	return palette
}
