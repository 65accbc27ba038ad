//! Whether a repair may ask the proxy's model.

use laurel_api::ModelInfo;
use yew::prelude::*;

use super::proxy::Proxy;
use crate::services::storage::Store;
use crate::worker::protocol::ModelAccess;

#[derive(Clone, PartialEq)]
pub(crate) struct ModelChoice {
    pub(crate) model: ModelInfo,
    /// What to put in a search. For a hosted model it is `None` until the user has agreed.
    pub(crate) access: Option<ModelAccess>,
    pub(crate) choose: Callback<Option<ModelAccess>>,
}

impl ModelChoice {
    /// Whether the user must agree to something, or give a code, before the model is used.
    pub(crate) fn needs_asking(&self) -> bool {
        self.model.hosted_at.is_some() || self.model.needs_class_code
    }
}

/// `None` if the proxy has no model. A choice holds in this tab, for one model of one proxy.
#[hook]
pub(crate) fn use_model_choice(proxy: &Proxy) -> Option<ModelChoice> {
    let latest = use_state(|| None::<(String, Option<ModelAccess>)>);
    let model = proxy.model()?.clone();
    let host = model.hosted_at.as_deref().unwrap_or_default();
    let key = format!("laurel.model.1 {} {host} {}", proxy.base.as_ref()?, model.name);

    let chosen = match &*latest {
        Some((chosen_for, access)) if *chosen_for == key => Some(access.clone()),
        _ => Store::Tab.get(&key).and_then(|stored| serde_json::from_str(&stored).ok()),
    };
    let choose = Callback::from(move |access: Option<ModelAccess>| {
        Store::Tab.remove(&key);
        Store::Tab.set(&key, &serde_json::to_string(&access).expect("a choice is plain data"));
        latest.set(Some((key.clone(), access)));
    });
    let mut choice = ModelChoice { model, access: None, choose };
    choice.access = chosen.unwrap_or_else(|| (!choice.needs_asking()).then(ModelAccess::default));
    Some(choice)
}
