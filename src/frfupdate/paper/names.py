"""The wording that tables, figures and the report share."""

TUNED = ("ga_elm", "pso_elm", "woa_elm", "lwoa_elm")
SURROGATES = ("rs", "rbf", "elm", *TUNED)
CONTROLS = ("random_elm", "clipped_random_elm", "ridge_elm", "lwoa_loo_elm")
# The audit's name for the default method, which has no surrogate.
DEFAULT = "least_squares"

LABELS = {
    "rs": "RS",
    "rbf": "RBF",
    "elm": "ELM",
    "ga_elm": "GA-ELM",
    "pso_elm": "PSO-ELM",
    "woa_elm": "WOA-ELM",
    "lwoa_elm": "LWOA-ELM",
    "random_elm": "Random-search ELM",
    "clipped_random_elm": "Clipped random-search ELM",
    "ridge_elm": "Ridge ELM",
    "lwoa_loo_elm": "LWOA-ELM, leave-one-out",
    "modal": "Modal",
    DEFAULT: "Default method",
}
ABBREVIATIONS = {
    "FE, FRF": "Finite element; frequency response function",
    "RS": "Response surface: a polynomial of the parameters",
    "RBF": "Radial basis function: an interpolation of the samples",
    "ELM": "Extreme learning machine: a network with one hidden layer of random weights",
    "GA": "Genetic algorithm",
    "PSO": "Particle swarm optimization",
    "WOA": "Whale optimization algorithm",
    "LWOA": "Lévy flight-based WOA, the paper's own",
    "GA-ELM to LWOA-ELM": "An ELM whose hidden weights and biases that optimizer has tuned",
    "RMSE, R²": "Root mean square error; coefficient of determination",
}
SPLITS = {"train": "Training", "held_out": "Held-out"}

FIGURE_CAPTIONS = {
    1: "The extreme learning machine.",
    2: "Model updating with LWOA-ELM. The gate is only reported here: no run is repeated or dropped.",
    3: "The structure, with the force and the response. Its geometry is ours.",
    4: "ELM, RS and RBF: (a) their first run at the first held-out sample; (b) RMSE by line, all runs.",
    5: "Convergence of the tuning at equal budgets: the median run, shaded between the quartiles.",
    6: "RMSE of the plain and the tuned ELMs: each run, and their mean as a bar.",
    7: "The FE model against the simulated noisy experiment, in the run with the median parameter error.",
    8: "The initial model, the simulated experiment and the updated model, in the same run.",
}

SIGNIFICANCE = 0.05
PUBLISHED_GATE = 1.5e-4

# How each verdict is reached.
RULES = {
    "near": "Our mean error is at most twice the paper's, an allowance for its unknown truss. "
    "For R² the error is 1 − R², and the paper's is taken as at least 0.00005, its rounding.",
    "order": "Our mean RMSEs lie in the same order.",
    "gate": "Our mean RMSE is under the paper's gate.",
    "beats": f"Every comparison has the lower mean, and p < {SIGNIFICANCE} in a one-sided Mann-Whitney test "
    "of the independent runs. Speed is the mean logarithm of the fitness over all iterations.",
    "median": "Our median draw of noise, rounded as the paper's single figure is, is at most that figure.",
    "equal": "Ours rounds to the paper's figure.",
}
