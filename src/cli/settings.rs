//! The library's settings as options.

use clap::{Arg, ArgAction, ArgMatches, Command, error::ErrorKind};
use softshade::{ActsOn, Error, Setting, Settings, ValueKind};

/// An option for each setting or, for commands that draw nothing, for those of the pose and the normals alone.
#[derive(Clone)]
pub struct SettingArgs<const DRAWS: bool> {
    pub settings: Settings,
    /// As `--size` has it.
    pub size: Option<[u32; 2]>,
}

impl<const DRAWS: bool> SettingArgs<DRAWS> {
    fn offered() -> impl Iterator<Item = &'static Setting> {
        Settings::all().iter().filter(|setting| DRAWS || matches!(setting.acts_on(), ActsOn::Pose | ActsOn::Normals))
    }

    fn read(matches: &ArgMatches) -> softshade::Result<Self> {
        let mut settings = Settings::new();
        for setting in Self::offered() {
            let name = setting.name();
            if matches!(setting.kind(), ValueKind::Assignments | ValueKind::Names) {
                matches
                    .get_many::<String>(name)
                    .map(|all| settings.set(name, Vec::from_iter(all.cloned())))
                    .transpose()?;
            } else if setting.kind() != ValueKind::Switch {
                matches.get_one::<String>(name).map(|text| settings.parse(name, text)).transpose()?;
            } else if matches.get_flag(name) || matches.get_flag(&negated(name)) {
                settings.set(name, matches.get_flag(name))?;
            }
        }
        settings.check()?;
        Ok(Self { size: settings.size(), settings })
    }
}

impl<const DRAWS: bool> clap::Args for SettingArgs<DRAWS> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::offered().flat_map(options))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<const DRAWS: bool> clap::FromArgMatches for SettingArgs<DRAWS> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let refuse = |error| clap::Error::raw(ErrorKind::ValueValidation, format!("{}\n", as_typed(&error)));
        Self::read(matches).map_err(refuse)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|read| *self = read)
    }
}

/// A switch also gets a `--no-` form, to turn off what a scene file has turned on.
fn options(setting: &'static Setting) -> Vec<Arg> {
    // clap keeps names for good.
    let option = |id: &'static str| Arg::new(id).long(&*id.replace('_', "-").leak()).help_heading(setting.heading());
    let plain = option(setting.name()).help(setting.help()).conflicts_with_all(setting.conflicts());
    if setting.kind() == ValueKind::Switch {
        let off = option(negated(setting.name()).leak()).overrides_with(setting.name()).hide(true);
        return vec![plain.action(ArgAction::SetTrue), off.action(ArgAction::SetTrue)];
    }
    let valued = plain.value_name(setting.placeholder());
    vec![match setting.kind() {
        ValueKind::Number => valued.allow_negative_numbers(true),
        ValueKind::Numbers => valued.allow_hyphen_values(true),
        ValueKind::Assignments => {
            valued.long(setting.name().trim_end_matches('s')).visible_alias(setting.name()).action(ArgAction::Append)
        }
        ValueKind::Names => valued.action(ArgAction::Append),
        _ => valued,
    }]
}

fn negated(name: &str) -> String {
    format!("no_{name}")
}

/// Names a faulty setting as its option.
pub fn as_typed(error: &Error) -> String {
    match error {
        Error::Invalid { setting, cause, .. } if Settings::all().iter().any(|known| known.name() == setting) => {
            format!("--{} {cause}", setting.replace('_', "-"))
        }
        _ => error.to_string(),
    }
}
