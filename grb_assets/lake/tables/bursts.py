"""Tables of light curves and what is made from them."""

from grb_assets.lake.schema import Column, Table, flag, integer, measured, real, text

GRB = text("grb", "Burst name, such as GRB060418")
LOG_FLUX_UNIT = "dex(erg / (s cm2))"
BAND = text("band", "Energy band or optical filter")
METHOD = text("method", "Reconstruction method")
_TIME = real("time_s", "Time since the trigger, in the observer's frame", "s")
SCALE = text("flux_scale", "How counts became flux: xrt, burst-analyser, simulated or unknown")
QUANTITY = text("quantity", "flux, count_rate, flux_density or relative_flux")
UNIT = text("flux_unit", "Unit of the flux; empty if the source does not say")
WEIGHTS = (text("weights_path", "safetensors file, relative to the lake"), integer("n_parameters", "Numbers stored"))
_NETWORK = (
    text("origin", "shipped or retrained"),
    *WEIGHTS,
    Column("trained_on", "VARCHAR[]", "Every burst that it has seen"),
)
_SCORES = (
    real("median_excess", "Median over cases of the mean squared miss less the measurement variance", "dex2"),
    real("mse", "Mean squared miss", "dex2"),
    real("crps", "Continuous ranked probability score", "dex"),
    real("cover_68", "Share of hidden points inside the 68% band"),
    real("cover_95", "Share of hidden points inside the 95% band"),
)

TABLES = (
    Table(
        "swift_catalogue",
        "Every burst in the XRT archive's list, with its redshift and prompt emission.",
        (
            GRB,
            Column("target_ids", "VARCHAR[]", "Swift target IDs; tiled searches have many"),
            real("t90_s", "Duration of the prompt emission", "s"),
            text("burst_class", "long, short (T90 under 2 s), short_ee (extended emission) or ultra_long (1000 s on)"),
            real("z", "Measured redshift; never a limit, a range, or a tentative or disputed value"),
            real("z_err", "Its uncertainty as the reference states it, where BAT's list gives one"),
            real("z_tentative", "The first source's value, where z_quality is tentative or disputed"),
            text("z_source", "bat_redshift_list, xrt_live_catalogue or swift_grb_table"),
            text("z_quality", "spectroscopic, photometric, unstated, tentative or disputed"),
            text("z_method", "From BAT's list: b is the burst, h its host; a absorption, e emission, p photometry"),
            text("z_reference", "From BAT's list; a star marks the one that gives the value"),
            real("z_xrt_catalogue", "Redshift in the XRT live catalogue"),
            real("z_grb_table", "Best value in the Swift GRB table; never a limit or a range"),
            text("z_grb_table_text", "The Swift GRB table's own words"),
            text("z_bat_list_text", "The words of BAT's list"),
            *measured("xrt_photon_index", "Photon index of the afterglow, with N(E) = E^-index"),
            text("xrt_curve_type", "The live catalogue's description, such as Canonical or No breaks"),
            *measured("bat_photon_index", "Photon index of the 1-s peak, with N(E) = E^-index"),
            real("bat_epeak_kev", "Peak energy, where a cut-off power law fits best", "keV"),
            real("peak_photon_flux", "1-s peak photon flux, 15-150 keV", "1 / (s cm2)"),
            *measured("log_fpeak", "1-s peak energy flux, 15-150 keV", LOG_FLUX_UNIT),
            text("peak_source", "Where the peak flux and its spectrum come from, or disputed"),
            text("conflicts", "Where the sources disagree, what each says"),
        ),
    ),
    Table(
        "raw_light_curves",
        "Each burst's measured light curve, with its upper limits.",
        (
            GRB,
            BAND,
            text("mode", "WTSLEW, WT, PC or BAT; empty if the source does not say"),
            _TIME,
            real("time_err_lo", "From the start of the bin to time_s; 0 if unknown", "s"),
            real("time_err_hi", "From time_s to the end of the bin; 0 if unknown", "s"),
            real("flux", "The measured quantity, in flux_unit"),
            real("flux_err_lo", "Lower 1-sigma error, positive"),
            real("flux_err_hi", "Upper 1-sigma error, positive"),
            flag("is_upper_limit", "Whether flux is a limit, which is never fitted"),
            text("source", "The archive's path or the imported file's name"),
            QUANTITY,
            UNIT,
            SCALE,
        ),
        per_burst=True,
    ),
    Table(
        "dropped_rows",
        "Rows of each source file that are not in raw_light_curves.",
        (GRB, text("reason", "Why they were dropped"), integer("n_rows", "How many")),
        per_burst=True,
        beside="raw_light_curves",
    ),
    Table(
        "symlog_batches",
        "The upsampled rows that each method learns from.",
        (
            GRB,
            BAND,
            METHOD,
            integer("batch", "Consecutive stretch with a network of its own"),
            _TIME,
            real("log_time", "log of time_s", "dex(s)"),
            real("symlog_flux", "ln(F / F_min) + 1"),
            flag("is_observed", "False for rows that upsampling added"),
            real("log_flux_min", "log F_min"),
            real("weight", "bilstm: sum of the inverse variances of log flux in the cell"),
            real("count", "bilstm: detections in the cell"),
            real("scatter", "bilstm: reduced chi-square about the cell's mean"),
            real("width", "bilstm: mean of bin width over time in the cell"),
        ),
        per_burst=True,
    ),
    Table(
        "population_bilstm",
        "The population network that `bilstm` adapts to each burst.",
        _NETWORK,
    ),
    Table("bilstm_models", "Each burst's own model, by method.", (GRB, BAND, METHOD, *WEIGHTS), per_burst=True),
    Table(
        "reconstructed_curves",
        "Curves with their gaps filled, from the first to the last detection. No row is a measurement.",
        (
            GRB,
            BAND,
            METHOD,
            _TIME,
            real("log_flux", "log of the flux, in flux_unit"),
            real("log_flux_err", "1-sigma error of the underlying curve, without a new measurement's noise", "dex"),
            flag("in_gap", "Whether the detections on either side are over 0.1 dex apart"),
            real("correlation_dex", "Span of log time over which errors are correlated", "dex"),
            QUANTITY,
            UNIT,
        ),
        per_burst=True,
    ),
    Table(
        "gap_benchmark",
        "How well each method predicts stretches hidden from the lake's bursts.",
        (
            METHOD,
            integer("n_bursts", "Bursts scored"),
            integer("n_gaps", "Hidden stretches scored"),
            *_SCORES,
            Column("left_out", "VARCHAR[]", "Bursts not scored because the population network was trained on them"),
        ),
    ),
    Table("population_forecaster", "The population network that forecasts.", _NETWORK),
    Table(
        "forecasts",
        "Each curve from its last detection on. Forecasts from earlier curves stay, with is_latest false.",
        (
            GRB,
            BAND,
            _TIME,
            real("log_flux", "log of the flux, in flux_unit"),
            real("log_flux_err", "1-sigma error of the underlying curve, without a new measurement's noise", "dex"),
            real("made_from_s", "End of the data that it was made from, upper limits included", "s"),
            flag("is_latest", "Whether it was made from the present curve"),
            real("correlation_dex", "Span of log time over which errors are correlated", "dex"),
            QUANTITY,
            UNIT,
        ),
        per_burst=True,
    ),
    Table(
        "forecast_benchmark",
        "How well forecasts predict the lake's bursts, up to 30 times later than where their curves are cut.",
        (
            text("method", "network, or 1/t for the last three points decaying so"),
            real("cut_s", "Where the curves were cut; NULL for all cuts together", "s"),
            integer("n_futures", "Cut curves scored"),
            *_SCORES,
        ),
        beside="gap_benchmark",
    ),
)
