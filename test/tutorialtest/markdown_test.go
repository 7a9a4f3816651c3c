package tutorialtest

import (
	"regexp"
	"strings"
)

// A block is a fenced block of code.
type block struct {
	line           int // of its first line of code
	language, text string
}

var fenced = regexp.MustCompile("(?ms)^```(\\w*)\n(.*?)^```$")

func codeBlocks(page string) []block {
	var blocks []block
	for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
		blocks = append(blocks, block{
			line:     1 + strings.Count(page[:at[4]], "\n"),
			language: page[at[2]:at[3]],
			text:     page[at[4]:at[5]],
		})
	}
	return blocks
}

// A step is a command of a console block, with the output that is shown under it.
type step struct {
	line           int
	command, shown string
}

// A command follows "$ ", and goes on in the next line after a backslash.
var prompt = regexp.MustCompile(`(?m)^\$ ((?:.*\\\n)*.*)$`)

func (b block) steps() []step {
	var steps []step
	outputs := prompt.Split(b.text, -1)[1:]
	for i, at := range prompt.FindAllStringSubmatchIndex(b.text, -1) {
		steps = append(steps, step{
			line:    b.line + strings.Count(b.text[:at[0]], "\n"),
			command: b.text[at[2]:at[3]],
			shown:   strings.TrimSpace(outputs[i]),
		})
	}
	return steps
}
