package report

import "github.com/sqlimpact/sqlimpact/internal/validate"

// outcome is where a node ends up. It gives the node its word and its colour in every format.
type outcome int

// The outcomes, gravest first.
const (
	outcomeFails outcome = iota
	// outcomeFailsCheck is that of a node which builds, but fails a test or another check.
	outcomeFailsCheck
	outcomeDiffers
	outcomeNotRun
	outcomeValidate
	outcomeSame
	outcomeBuilt
	outcomeBuild
	outcomeRemoved
	outcomePruned
	// outcomeNone is that of a node outside the radius.
	outcomeNone
)

// look is how an outcome is shown.
type look struct {
	Word   string `json:"word"`
	Fill   string `json:"fill"`
	Stroke string `json:"stroke"`
	ink    ink
	emoji  string
}

func (o outcome) look() look {
	return [...]look{
		outcomeFails:      {"fails", "#ffd8d3", "#cf222e", red, "❌"},
		outcomeFailsCheck: {"fails a check", "#ffd8d3", "#cf222e", red, "❌"},
		outcomeDiffers:    {"differs", "#ffe2b8", "#bc4c00", yellow, "🟠"},
		outcomeNotRun:     {"not run", "#ecdcff", "#8250df", magenta, "⏸️"},
		outcomeValidate:   {"validate", "#fff3b8", "#9a6700", yellow, "🟡"},
		outcomeSame:       {"same", "#d2f5d9", "#1a7f37", green, "✅"},
		outcomeBuilt:      {"built", "#d6ecff", "#0969da", blue, "🔵"},
		outcomeBuild:      {"build", "#d6ecff", "#0969da", blue, "🔵"},
		outcomeRemoved:    {"removed", "#ffffff", "#cf222e", red, "➖"},
		outcomePruned:     {"pruned", "#eaeef2", "#6e7781", dim, "⚪"},
		outcomeNone:       {"", "#ffffff", "#8c959f", plain, ""},
	}[o]
}

func resultOutcome(result *validate.Result) outcome {
	switch result.Status {
	case validate.Failed:
		return outcomeFails
	case validate.Different:
		return outcomeDiffers
	case validate.Same:
		return outcomeSame
	case validate.Built:
		return outcomeBuilt
	default:
		return outcomeNotRun
	}
}

// reached is a node that was edited or lies in the radius.
type reached struct {
	name    string
	outcome outcome
	edited  bool
}

// reached lists the edited sources and removed nodes, and then the radius.
func (r *Report) reached() []reached {
	outcomes := make(map[string]outcome, len(r.Radius))
	for _, kept := range r.Validate {
		outcomes[kept.Name] = outcomeValidate
	}
	for _, entry := range r.Build {
		outcomes[entry.Name] = outcomeBuild
	}
	for _, entry := range r.Pruned {
		outcomes[entry.Name] = outcomePruned
	}
	var nodes []reached
	edited := map[string]bool{}
	for _, change := range r.Changes {
		edited[change.Name] = true
		_, inRadius := outcomes[change.Name]
		switch {
		case inRadius:
		case change.Status == "removed":
			nodes = append(nodes, reached{change.Name, outcomeRemoved, true})
		default:
			nodes = append(nodes, reached{change.Name, outcomeNone, true})
		}
	}
	for _, result := range r.results() {
		if result.Role != validate.RoleTested && result.Role != validate.RoleQuery {
			outcomes[result.Name] = resultOutcome(result)
		}
	}
	for _, finding := range r.Verdict.at(LevelError) {
		outcomes[finding.Name] = outcomeFailsCheck
	}
	for name := range r.failing() {
		outcomes[name] = outcomeFails
	}
	for _, name := range r.Radius {
		nodes = append(nodes, reached{name, outcomes[name], edited[name]})
	}
	return nodes
}
