"""Every setting, declared once for the Launchpad, the command line and Python."""

from typing import TYPE_CHECKING, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo, field_validator

from grb_assets.errors import InputError

if TYPE_CHECKING:
    from grb_assets.arrays import Weights
    from grb_assets.curves.methods import Options
    from grb_assets.sources.readers import ReadOptions

Product = Literal["xrt", "burst-analyser"]


def method_names(text: str) -> list[str]:
    """The methods in a list with commas between, each once."""
    return list(dict.fromkeys(name.strip() for name in text.split(",")))


def _methods() -> list[str]:
    from grb_assets.curves.methods import METHODS

    return list(METHODS)


def _known_method(name: str) -> str:
    from grb_assets.curves.methods import spec

    spec(name)
    return name


class Settings(BaseModel):
    """A group of settings."""

    model_config = ConfigDict(frozen=True, defer_build=True)

    @classmethod
    def checked(cls, **values: Any) -> Self:
        """Build from a user's values, with one plain message for those that are wrong."""
        if unknown := values.keys() - cls.model_fields.keys():
            raise InputError(f"expected settings among {', '.join(cls.model_fields)}, got {', '.join(sorted(unknown))}")
        try:
            return cls(**values)
        except ValidationError as error:
            problems = (f"{each['loc'][0]}: {each['msg'].removeprefix('Value error, ')}" for each in error.errors())
            raise InputError("; ".join(problems)) from error

    def given(self) -> dict[str, Any]:
        """The settings that were set, and not left at their default."""
        return self.model_dump(exclude_unset=True)

    def only(self, *names: str) -> dict[str, Any]:
        """Some of the settings, by name."""
        return {name: getattr(self, name) for name in names}


class Seeded(Settings):
    """Settings with a seed."""

    seed: int = Field(default=0, ge=0, description="Seed of every random number.")


class ProductSettings(Settings):
    """What a lake fetches."""

    product: Product = Field(default="xrt", description="The archive's flux product, for this lake from now on.")


class ReadSettings(Settings):
    """Answers to what a light-curve file cannot tell."""

    quantity: Literal["flux", "count_rate", "flux_density"] | None = Field(
        default=None, description="What unlabelled values are. Those all below 1e-4 are otherwise flux in cgs units."
    )
    flux_scale: Literal["xrt", "burst-analyser"] | None = Field(
        default=None, description="Which product the fluxes come from, where the file does not say."
    )
    sections: Literal["xrt", "bat", "all"] = Field(default="xrt", description="Which Burst Analyser sections to read.")
    columns: str | None = Field(
        default=None, description="Names for all columns, such as 'time [d],flux [mJy],flux_err,ignore'."
    )
    trigger: str | None = Field(
        default=None, description="The burst's date in UTC, or its MJD, for files whose times are dates."
    )

    @field_validator("trigger", mode="before")
    @classmethod
    def _is_a_date(cls, trigger: object) -> str | None:
        if trigger is None:
            return None
        from grb_assets.sources.readers.dates import parse_trigger

        parse_trigger(str(trigger))
        return str(trigger)

    def options(self) -> "ReadOptions":
        """The settings as the readers take them."""
        from grb_assets.sources.readers import ReadOptions

        return ReadOptions(**self.model_dump())


class MethodSettings(Seeded):
    """How gaps are filled."""

    method: str = Field(
        default="bilstm",
        json_schema_extra=lambda schema: schema.update(enum=[*_methods()]),
        description="bilstm, paper, gp, linear, or a stochastic fill: willingale, bpl, willingale-gp or bpl-gp.",
    )
    repeats: int = Field(default=5, ge=2, le=100, description="paper: networks whose spread gives the error bars.")
    epochs: int = Field(default=100, ge=1, description="paper: most epochs for one network.")
    patience: int = Field(default=5, ge=1, description="paper: epochs without gain before a network stops.")
    noise_level: float = Field(default=0.1, ge=0, le=10, description="Stochastic fills: share added to the scatter.")

    @field_validator("method")
    @classmethod
    def _known(cls, name: str) -> str:
        return _known_method(name)

    def options(self, population: "Weights | None" = None) -> "Options":
        """The settings as the science library takes them."""
        from grb_assets.curves.methods import Options

        return Options(self.seed, self.repeats, self.epochs, self.patience, self.noise_level, population)


class FitSettings(Settings):
    """How plateaus are fitted."""

    fitter: Literal["posterior", "least-squares"] = Field(
        default="posterior", description="least-squares is the published convention, whose errors are too small."
    )
    rise: bool = Field(default=False, description="Also fit the Willingale model's rise, exp(-t_a / t).")


class PhysicsSettings(Settings):
    """What `burst_physics` assumes."""

    efficiency: float = Field(default=1.0, gt=0, le=1, description="Share of a magnetar's power in the X-ray band.")
    jet_angle_deg: float = Field(default=90.0, ge=0.01, le=90, description="Half-angle of its beams; 90 is isotropic.")
    inertia: float = Field(default=1e45, ge=1e44, le=1e46, description="Its moment of inertia, in g cm^2.")
    radius_km: float = Field(default=10.0, ge=5, le=30, description="Its radius.")
    h0: float = Field(default=70.0, ge=20, le=200, description="Hubble constant for luminosities, in km/s/Mpc.")
    omega_m: float = Field(default=0.3, ge=0, le=1, description="Matter density for luminosities, in flat LCDM.")


class BurstSettings(PhysicsSettings, MethodSettings, FitSettings):
    """Everything that a burst's assets can be told."""

    models: str = Field(
        default="willingale,bpl",
        description="Plateau models, with commas between: also sbpl, magnetar and two-component, or all.",
    )

    @field_validator("models")
    @classmethod
    def _known_models(cls, text: str, known: ValidationInfo) -> str:
        from grb_assets.curves.plateau.fitters import model_names

        model_names(text, known.data.get("fitter", "posterior"))
        return text


class TrainingSettings(Seeded):
    """How the population network is retrained."""

    steps: int = Field(default=6000, ge=1, description="Adam steps for each network.")
    networks: int = Field(default=6, ge=1, le=16, description="Networks in the ensemble.")
    hold_out: float = Field(default=0.2, ge=0, lt=1, description="Share of bursts kept unseen, for the gap benchmark.")


class PopulationSettings(TrainingSettings):
    """Which population network is in use."""

    origin: Literal["shipped", "retrained"] = Field(
        default="shipped", description="The network that ships, or one that is trained on the lake's bursts."
    )


class BenchmarkSettings(Seeded):
    """What the gap benchmark scores."""

    methods: str = Field(default="bilstm,gp,linear", description="Methods to score, with commas between.")
    max_gaps: int = Field(default=1000, ge=1, description="Most hidden stretches; lower it for `paper`.")

    @field_validator("methods")
    @classmethod
    def _all_known(cls, text: str) -> str:
        for name in method_names(text):
            _known_method(name)
        return text


class NetworkSettings(Seeded):
    """How distances are reconstructed."""

    network: Literal["ensemble", "paper", "gp", "lcdm"] = Field(
        default="ensemble", description="Where distances come from; lcdm assumes H0 = 70 and Omega_m = 0.3."
    )
    members: int = Field(default=200, ge=2, le=5000, description="Realisations of the distance network.")
    m_b: float = Field(default=-19.35, gt=-25, lt=-15, description="Absolute magnitude of the supernovae.")
    device: Literal["cpu", "cuda", "mps"] = Field(default="cpu", description="Where PyTorch trains the network.")
    anchor: Literal["pantheon", "pantheon-desi", "union3", "chronometers"] = Field(
        default="pantheon", description="The measurements that distances are reconstructed from."
    )

    @field_validator("anchor")
    @classmethod
    def _suits_the_network(cls, anchor: str, known: ValidationInfo) -> str:
        if anchor != "pantheon" and known.data.get("network") == "paper":
            raise ValueError("the network paper is a recipe for Pantheon+ alone")
        return anchor


class CalibrationSettings(NetworkSettings):
    """How the Dainotti relation is calibrated."""

    sample: str = Field(
        default="platinum",
        description="platinum, lake, long, short, gold-like, platinum-like, a named sample, or the path of a table.",
    )
    where: str = Field(
        default="", description="An SQL condition on plateau_fits and swift_catalogue, or on a table's own columns."
    )
    flux_limit: float = Field(
        default=0.0, ge=0, le=1e-6, description="The plateau flux in erg/cm2/s at which the sample is cut; 0 for none."
    )
    grid: bool = Field(default=False, description="Also run the paper's whole study of likelihoods and priors.")
    evolution: bool = Field(default=False, description="Also fit a (1 + z)^k evolution of the plateau luminosity.")
    platinum_cuts: bool = Field(default=False, description="Keep only the lake's bursts that pass criteria a to d.")
    max_steps: int = Field(default=20_000, ge=10, description="Steps after which an unconverged chain gives up.")
