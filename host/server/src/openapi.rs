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
        let operation = describe(remote, path, method != HttpMethod::Get);
        api.paths.add_path_operation(path, vec![method], operation);
    }

    let body = Content::new(Some(Ref::from_schema_name("ErrorBody")));
    let failure = ResponseBuilder::new().description("A failure").content(JSON, body).build();
    for item in api.paths.paths.values_mut() {
        let operations =
            [&mut item.get, &mut item.post, &mut item.put, &mut item.patch, &mut item.delete];
        for operation in operations.into_iter().flatten() {
            operation.responses.responses.insert("default".into(), failure.clone().into());
        }
    }
    api
}

fn describe(remote: &RemoteClaim, path: &str, has_body: bool) -> Operation {
    let object = || Content::new(Some(Object::new()));
    let parameters =
        path.split('/').filter_map(|segment| segment.strip_prefix('{')?.strip_suffix('}'));
    let parameters = parameters.map(|name| {
        let parameter = ParameterBuilder::new().name(name).parameter_in(ParameterIn::Path);
        parameter.required(Required::True).schema(Some(Object::with_type(Type::String)))
    });
    OperationBuilder::new()
        .operation_id(Some(&remote.name))
        .summary(Some(&remote.description))
        .parameters(Some(parameters))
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
