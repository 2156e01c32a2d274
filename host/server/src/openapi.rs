//! The API's description, generated from the routes. The page's types are generated from it in turn.

use sideroom_protocol::{ImageForm, RemoteClaim, Update};
use utoipa::OpenApi as _;
use utoipa::openapi::path::{Operation, OperationBuilder, ParameterBuilder, ParameterIn};
use utoipa::openapi::request_body::RequestBodyBuilder;
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{Content, HttpMethod, Object, OpenApi, Ref, Required, ResponseBuilder, Type};

use super::extract::ErrorBody;

const JSON: &str = "application/json";

#[derive(utoipa::OpenApi)]
#[openapi(info(title = "Sideroom"), security(("token" = [])), components(schemas(ErrorBody, Update, ImageForm)))]
struct Base;

pub fn openapi() -> OpenApi {
    with_claimed_routes(&[])
}

pub fn with_claimed_routes(remotes: &[RemoteClaim]) -> OpenApi {
    let mut api = Base::openapi();
    api.merge(super::api().into_openapi());
    let token = SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer));
    api.components.get_or_insert_default().add_security_scheme("token", token);

    for remote in remotes {
        let by_name = format!("/api/remote/{}", remote.name);
        let (method, path) = remote.route().unwrap_or(("POST", &by_name));
        let method = match method {
            "GET" => HttpMethod::Get,
            "PUT" => HttpMethod::Put,
            "PATCH" => HttpMethod::Patch,
            "DELETE" => HttpMethod::Delete,
            _ => HttpMethod::Post,
        };
        let operation = describe(remote, method != HttpMethod::Get);
        api.paths.add_path_operation(path, vec![method], operation);
    }

    let body = Content::new(Some(Ref::from_schema_name("ErrorBody")));
    let failure = ResponseBuilder::new().description("A failure").content(JSON, body).build();
    for (path, item) in &mut api.paths.paths {
        let operations =
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        for operation in operations.into_iter().flatten() {
            operation.responses.responses.insert("default".into(), failure.clone().into());
            add_path_parameters(operation, path);
        }
    }
    api
}

/// Describes each `{name}` of a path. utoipa infers none for a handler that takes one typed id.
fn add_path_parameters(operation: &mut Operation, path: &str) {
    for name in path.split('/').filter_map(|it| it.strip_prefix('{')?.strip_suffix('}')) {
        let parameters = operation.parameters.get_or_insert_default();
        if !parameters.iter().any(|it| it.name == name && it.parameter_in == ParameterIn::Path) {
            let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path);
            let text = Object::with_type(Type::String);
            parameters.push(parameter.required(Required::True).schema(Some(text)).build());
        }
    }
}

fn describe(remote: &RemoteClaim, has_body: bool) -> Operation {
    let object = || Content::new(Some(Object::new()));
    OperationBuilder::new()
        .operation_id(Some(&remote.name))
        .summary(Some(&remote.description))
        .request_body(has_body.then(|| RequestBodyBuilder::new().content(JSON, object()).build()))
        .response(
            "200",
            ResponseBuilder::new().description("The plugin's answer").content(JSON, object()),
        )
        .build()
}

#[cfg(test)]
mod tests {
    #[test]
    fn every_reference_resolves() {
        let api = super::openapi();
        let (text, schemas) = (api.to_json().unwrap(), api.components.unwrap().schemas);
        let names: Vec<_> = text
            .split("#/components/schemas/")
            .skip(1)
            .filter_map(|it| it.split('"').next())
            .collect();
        assert!(names.contains(&"Slot"));
        for name in names {
            assert!(schemas.contains_key(name), "{name} is not described");
        }
    }
}
