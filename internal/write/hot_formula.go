package write

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/tierfeed/tierfeed/internal/model"
)

// DefaultHotFormula counts a fav as two likes. It falls with age, so that a day-old post needs about
// fifty times the reactions of a new one.
const DefaultHotFormula = "(1 + likes + 2 * favs) / (hours + 2) ^ 1.5"

// HotFormula gives a post its heat. It is safe for concurrent use.
type HotFormula struct {
	program *vm.Program
}

// heatInput is what a formula may name.
type heatInput struct {
	Likes     float64 `expr:"likes"`
	Favs      float64 `expr:"favs"`
	Comments  float64 `expr:"comments"`
	Reactions float64 `expr:"reactions"`
	Hours     float64 `expr:"hours"`
	// Kinds has a name that no formula can spell. It stands for reactions["kind"].
	Kinds map[string]float64 `expr:"by kind"`
}

// ParseHotFormula compiles a formula, or the default for an empty one. groups are from
// [model.ParseReactions]. An error gives the position of the fault, as (line:column).
func ParseHotFormula(text string, groups [][]string) (*HotFormula, error) {
	text = cmp.Or(strings.TrimSpace(text), DefaultHotFormula)
	byKind := &kindPatcher{groups: groups}
	options := []expr.Option{expr.Env(heatInput{}), expr.AsFloat64(), expr.Patch(byKind), expr.DisableAllBuiltins()}
	for _, name := range []string{"abs", "ceil", "floor", "max", "min"} {
		options = append(options, expr.EnableBuiltin(name))
	}
	for name, function := range map[string]func(float64) float64{"exp": math.Exp, "log": math.Log, "log10": math.Log10, "sqrt": math.Sqrt} {
		options = append(options, expr.Function(name, func(args ...any) (any, error) { return function(runtime.ToFloat64(args[0])), nil }, function))
	}
	program, err := expr.Compile(text, options...)
	if byKind.unknown != nil {
		err = byKind.unknown.Bind(file.NewSource(text))
	} else if err == nil {
		_, err = expr.Run(program, heatInput{})
	}
	if _, placed := errors.AsType[*file.Error](err); err != nil && !placed {
		err = fmt.Errorf("%w (1:1)", err)
	}
	return &HotFormula{program: program}, err
}

// kindPatcher lets reactions be both a number and a table of kinds.
type kindPatcher struct {
	groups  [][]string
	unknown *file.Error
}

func (p *kindPatcher) Visit(node *ast.Node) {
	member, ok := (*node).(*ast.MemberNode)
	if !ok {
		return
	}
	table, isName := member.Node.(*ast.IdentifierNode)
	kind, isText := member.Property.(*ast.StringNode)
	if !isName || !isText || table.Value != "reactions" {
		return
	}
	if !slices.Contains(slices.Concat(p.groups...), kind.Value) {
		p.unknown = &file.Error{Location: kind.Location(), Message: fmt.Sprintf("%q is not a kind in --reactions", kind.Value)}
	}
	ast.Patch(&member.Node, &ast.IdentifierNode{Value: "by kind"})
}

// heats returns a function for one goroutine. Where the formula fails, it gives NaN.
func (f *HotFormula) heats(kinds model.Kinds) func(counts model.Counts, hours float64) float64 {
	var machine vm.VM
	byKind := map[string]float64{}
	return func(counts model.Counts, hours float64) float64 {
		input := heatInput{Likes: float64(counts.Likes), Favs: float64(counts.Favs), Comments: float64(counts.Comments), Hours: max(hours, 0), Kinds: byKind}
		for _, kind := range kinds.Shown {
			byKind[kind.Name] = float64(counts.Of(kind.Reaction))
			if kind.Reaction != model.Like {
				input.Reactions += byKind[kind.Name]
			}
		}
		result, err := machine.Run(f.program, input)
		if heat, ok := result.(float64); ok && err == nil {
			return heat
		}
		return math.NaN()
	}
}
