package dev.tapekv;

import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedMember;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.type.TypeFactory;
import com.fasterxml.jackson.databind.util.Converter;
import org.jspecify.annotations.Nullable;

/** Has Jackson write the immutable collections in a key's fields {@linkplain CanonicalKeys#inOrder in order}. */
final class JsonSorting extends SimpleModule {
    private static final long serialVersionUID = 1;

    @Override
    public void setupModule(SetupContext context) {
        context.appendAnnotationIntrospector(new CollectionFields());
    }

    private static final class CollectionFields extends NopAnnotationIntrospector {
        private static final long serialVersionUID = 1;

        @Override
        public @Nullable Object findSerializationConverter(Annotated annotated) {
            return annotated instanceof AnnotatedMember && annotated.getType().isContainerType()
                    ? new InOrder(annotated.getType())
                    : null;
        }
    }

    private record InOrder(JavaType declared) implements Converter<Object, Object> {
        @Override
        public Object convert(Object collection) {
            return CanonicalKeys.inOrder(collection);
        }

        @Override
        public JavaType getInputType(TypeFactory types) {
            return declared;
        }

        @Override
        public JavaType getOutputType(TypeFactory types) {
            return declared;
        }
    }
}
